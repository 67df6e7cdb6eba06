{#
domain: email
unit: percent
asks:
  - Of the customers who ordered in {period}, what percentage opened at least one of the newsletters sent in {period},
    whether before or after ordering?
  - What percentage of all the customers with an order in {period} also opened a newsletter sent in {period}? It doesn't
    matter which came first.
  - Take everyone who placed an order in {period}. What percentage of those customers opened, at any time, one or more
    of the newsletters we sent in {period}?
#}
with buyers as (
    select distinct period, customer_id
    from {{ ref('sales') }}
    join {{ ref('periods') }} on day = ordered_on and grain in ('month', 'quarter')
    where customer_id is not null
),

readers as (
    select distinct period, customer_id
    from {{ ref('emails') }}
    join {{ ref('periods') }} on day = sent_on and grain in ('month', 'quarter')
    where kind = 'newsletter' and opened_at is not null
)

select
    period,
    count(readers.customer_id) as part_readers,
    count(*) as part_buyers,
    100 * part_readers / part_buyers as value
from buyers
left join readers using (period, customer_id)
group by period
having part_readers >= 12
