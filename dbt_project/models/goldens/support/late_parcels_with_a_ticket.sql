{#
domain: support
unit: percent
asks:
  - Of the orders delivered late in {period}, going by delivery date, what percentage are named in a support ticket with
    the topic "Delivery", whenever it was opened?
  - Take the late parcels that arrived in {period}. For what percentage did the customer at any time raise a "Delivery"
    ticket quoting that order?
  - What percentage of the late deliveries that arrived in {period} have at least one ticket under the "Delivery" topic
    about that order, opened on any date?
#}
with asked_about as (
    select distinct order_id from {{ ref('tickets') }} where topic = 'Delivery'
)

select
    period,
    count(asked_about.order_id) as part_with_ticket,
    count(*) as part_late,
    100 * part_with_ticket / part_late as value
from {{ ref('shipments') }}
join {{ ref('periods') }} on day = delivered_on and grain in ('month', 'quarter', 'year')
left join asked_about using (order_id)
where is_late
group by period
having part_late >= 20
