{#
domain: web
answer: ranking
asks:
  - Which three products were viewed in the most sessions in {period}? Rank them.
  - Rank our top three products for {period} by the number of sessions in which their page was viewed.
  - Going by sessions with a view of the product, what were the three most viewed products on our site in {period}, most
    viewed first?
#}
select period, product as label, count(*) as value
from {{ ref('sessions') }}
join {{ ref('periods') }} on day = started_on and grain in ('week', 'month') and has_web
where product is not null
group by all
having value >= 10
