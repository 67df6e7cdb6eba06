{#
domain: fulfilment
asks:
  - How many parcels had been shipped but not yet delivered at the end of the last day of {period}?
  - When {period} ended, how many of our parcels were in transit, meaning shipped and not yet delivered?
  - At midnight at the close of {period}, how many parcels had left our warehouses and not yet reached the customer?
#}
select period, count(*) as value
from {{ ref('shipments') }}
join {{ ref('periods') }} on shipped_on <= day and coalesce(delivered_on, date '9999-01-01') > day
where grain = 'month' and day = ends_on
group by all
