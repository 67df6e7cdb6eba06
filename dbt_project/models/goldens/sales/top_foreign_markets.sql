{#
domain: sales
answer: ranking
unit: usd
asks:
  - Outside the United States, which three countries had the highest net sales in {period}? Rank them.
  - Rank our top three countries by net sales for {period}, leaving out the US.
  - What were our three biggest markets abroad by net sales in {period}, largest first?
#}
select period, country as label, sum(net_cents) / 100 as value
from {{ ref('sales') }}
join {{ ref('periods') }} on day = ordered_on and grain in ('month', 'quarter')
where country <> 'United States'
group by all
