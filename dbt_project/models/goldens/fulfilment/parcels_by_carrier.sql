{#
domain: fulfilment
asks:
  - How many parcels did we ship with {carrier} in {period}?
  - How many parcels left our warehouses with {carrier} in {period}?
  - In {period}, how many parcels did we send out by {carrier}?
#}
select period, carrier, count(*) as value
from {{ ref('shipments') }}
join {{ ref('periods') }} on day = shipped_on and grain in ('month', 'quarter')
group by all
