{#
domain: payments
unit: percent
asks:
  - What percentage of our shoppers' card payment attempts failed in {period}? Count every attempt, whether or not an
    order followed.
  - Counting each try separately, even at checkouts that never became an order, what percentage of card payment attempts
    in our shop failed in {period}?
  - What was our card failure rate in {period}, as a percentage of all attempts to pay by card at our checkout, retries
    and abandoned checkouts included?
#}
select
    period,
    count_if(not succeeded) as part_failed,
    count(*) as part_attempts,
    100 * part_failed / part_attempts as value
from {{ ref('payments') }}
join {{ ref('periods') }} on day = attempted_on and grain in ('month', 'quarter')
where gateway = 'stripe'
group by period
having part_failed >= 10
