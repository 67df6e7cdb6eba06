{#
domain: sales
answer: label
unit: percent
asks:
  - Which country's net sales grew by the largest percentage in {period}, against the same period a year earlier?
  - In {period}, which country had the highest year-on-year percentage growth in net sales?
  - Comparing {period} with a year before, in which country did net sales rise fastest in percentage terms?
#}
with totals as (
    select period, grain, starts_on, country, sum(net_cents) as net_cents
    from {{ ref('sales') }}
    join {{ ref('periods') }} on day = ordered_on and grain in ('month', 'quarter')
    group by all
)

select later.period, country as label, 100 * (later.net_cents / earlier.net_cents - 1) as value
from totals as later
join totals as earlier using (grain, country)
where earlier.starts_on = later.starts_on - interval 1 year
window rivals as (partition by later.period)
-- Every country needs a growth rate, and the winner must really have grown.
qualify count(*) over rivals = (select count(distinct country) from totals) and max(value) over rivals > 10
