{#
domain: payments
unit: usd
asks:
  - How many dollars of the gift cards we had sold were still unspent at the end of {period}? Ignore any refunds back
    onto a gift card.
  - From the day we opened to the end of {period}, by how many dollars did gift cards sold exceed payments made with
    gift cards? Leave refunds out of it.
  - What was our outstanding gift card balance at the close of {period}, taking all gift cards sold until then less all
    that was paid with them, and ignoring refunds?
#}
with movements as (
    select ordered_on as moved_on, gift_card_cents as sold_cents, 0 as spent_cents from {{ ref('sales') }}
    union all
    select attempted_on, 0, collected_cents from {{ ref('payments') }} where gateway = 'gift_card'
)

select
    period,
    sum(sold_cents) / 100 as part_sold,
    sum(spent_cents) / 100 as part_spent,
    sum(sold_cents - spent_cents) / 100 as value
from movements
join {{ ref('periods') }} on moved_on <= day and day = ends_on and grain = 'month'
group by period
having count_if(spent_cents > 0) >= 10
