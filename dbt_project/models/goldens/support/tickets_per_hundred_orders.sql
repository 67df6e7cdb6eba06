{#
domain: support
unit: ratio
asks:
  - How many support tickets were opened in {period} for every 100 orders placed in {period}?
  - What was our contact rate in {period}, as all tickets opened per 100 orders placed?
  - Comparing all new support tickets with our order count for {period}, how many tickets did we get per 100 orders?
#}
with raised as (
    select period, count(*) as part_tickets
    from {{ ref('tickets') }}
    join {{ ref('periods') }} on day = created_on and grain in ('month', 'quarter')
    group by all
),

sold as (
    select period, count(*) as part_orders
    from {{ ref('sales') }}
    join {{ ref('periods') }} on day = ordered_on and grain in ('month', 'quarter')
    group by all
)

select *, 100 * part_tickets / part_orders as value
from raised
join sold using (period)
where part_tickets >= 12
