{#
domain: sales
unit: percent
asks:
  - By what percentage did net sales in {period} grow on the same period a year earlier?
  - What was our year-on-year growth in net sales for {period}, as a percentage?
  - In percentage terms, how far ahead of the year before were net sales in {period}?
#}
with totals as (
    select period, grain, starts_on, sum(net_cents) / 100 as net_sales
    from {{ ref('sales') }}
    join {{ ref('periods') }} on day = ordered_on and grain in ('month', 'quarter')
    group by all
)

select
    later.period,
    later.net_sales as part_net_sales,
    earlier.net_sales as part_net_sales_before,
    100 * (part_net_sales / part_net_sales_before - 1) as value
from totals as later
join totals as earlier on earlier.grain = later.grain and earlier.starts_on = later.starts_on - interval 1 year
where value > 10
