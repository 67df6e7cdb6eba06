{#
domain: payments
unit: usd
asks:
  - How many dollars did we take in card payments in {period}?
  - What did our shoppers' card payments add up to in {period}, in dollars?
  - In dollars, how much did customers pay us by card in {period}, before fees and refunds?
#}
select period, sum(collected_cents) / 100 as value
from {{ ref('payments') }}
join {{ ref('periods') }} on day = attempted_on and grain in ('week', 'month')
where gateway = 'stripe'
group by all
having count_if(succeeded) >= 12
