{#
domain: email
unit: usd
asks:
  - What is the total value, in dollars, of the orders placed in {period} that Klaviyo credits to our emails? Take them
    as Klaviyo values them, even if they were later cancelled or refunded.
  - By Klaviyo's own attribution and order values, how many dollars of orders placed in {period} came from our
    newsletters and flows together? Leave in any that were later cancelled or refunded.
  - How much order value does Klaviyo attribute to our emails for orders placed in {period}, in dollars? Use its own
    order values, with nothing taken off for later cancellations or refunds.
#}
select period, sum(total_cents) / 100 as value
from {{ ref('email_orders') }}
join {{ ref('periods') }} on day = ordered_on and grain in ('month', 'quarter')
group by all
having count(*) >= 5
