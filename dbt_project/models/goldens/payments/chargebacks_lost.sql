{#
domain: payments
unit: usd
asks:
  - Of the chargebacks opened in {period}, how many dollars' worth did we end up losing, not counting fees?
  - What was the disputed amount, in dollars and without fees, on the chargebacks that were opened in {period} and that
    we lost?
  - Leaving out fees, how many dollars did we lose for good on card disputes that customers opened in {period}?
#}
select period, sum(amount_cents) / 100 as value
from {{ ref('disputes') }}
join {{ ref('periods') }} on day = opened_on and grain in ('month', 'quarter', 'year') and days_since > 84
where status = 'lost'
group by all
having count(*) >= 3
