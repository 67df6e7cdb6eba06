{#
domain: sales
unit: usd
asks:
  - How many dollars did we charge for shipping on orders to {destination} in {period}, without tax and before refunds?
  - Excluding tax and ignoring refunds, what did shipping charges on orders to {destination} come to in {period}, in
    dollars?
  - What was our shipping income in dollars from orders to {destination} in {period}, net of tax but before any refunds?
#}
select
    period,
    if(country like 'United %', 'the ', '') || country as destination,
    sum(shipping_cents) / 100 as value
from {{ ref('sales') }}
join {{ ref('periods') }} on day = ordered_on and grain = 'quarter'
where country <> 'United States'
group by all
having count(*) >= 12
