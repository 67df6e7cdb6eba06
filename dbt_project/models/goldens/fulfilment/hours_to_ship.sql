{#
domain: fulfilment
unit: hours
asks:
  - For orders placed in {period} and shipped from the {warehouse}, what was the median time from order to shipping, in
    hours?
  - What was the median number of hours that the {warehouse} took to ship an order placed in {period}, counting from
    when it was placed?
  - Take the orders placed in {period} that the {warehouse} fulfilled. What was their median wait between being placed
    and being shipped, in hours?
#}
select period, warehouse, median(date_diff('second', ordered_at, shipped_at)) / 3600 as value
from {{ ref('shipments') }}
join {{ ref('sales') }} using (order_id)
join {{ ref('periods') }} on day = ordered_on and grain in ('month', 'quarter')
group by all
having count(*) >= 20
