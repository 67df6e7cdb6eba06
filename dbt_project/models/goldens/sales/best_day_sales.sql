{#
domain: sales
unit: usd
asks:
  - What were net sales on our best single day of {period}?
  - What is the most we made in net sales in one day during {period}?
  - How high did daily net sales peak in {period}, in dollars?
#}
with days as (
    select ordered_on as day, sum(net_cents) as net_cents
    from {{ ref('sales') }}
    group by all
)

select period, max(net_cents) / 100 as value
from days
join {{ ref('periods') }} using (day)
where grain in ('month', 'quarter')
group by all
