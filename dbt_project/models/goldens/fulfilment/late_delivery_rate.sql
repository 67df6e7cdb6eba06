{#
domain: fulfilment
unit: percent
asks:
  - What percentage of the parcels delivered in {period} were late?
  - Of the parcels that reached customers in {period}, what percentage arrived late?
  - What was our late delivery rate for parcels delivered in {period}, as a percentage?
#}
select period, count_if(is_late) as part_late, count(*) as part_delivered, 100 * part_late / part_delivered as value
from {{ ref('shipments') }}
join {{ ref('periods') }} on day = delivered_on and grain in ('month', 'quarter')
group by period
having part_late >= 5
