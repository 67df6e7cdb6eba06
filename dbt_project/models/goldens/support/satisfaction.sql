{#
domain: support
unit: percent
asks:
  - What was customer satisfaction on the tickets opened in {period}, as a percentage?
  - For support tickets raised in {period}, what was our satisfaction score, in percent?
  - What percentage satisfaction did support achieve on the tickets that came in during {period}?
#}
select
    period,
    count_if(rating = 'good') as part_good,
    count(rating) as part_rated,
    100 * part_good / part_rated as value
from {{ ref('tickets') }}
join {{ ref('periods') }} on day = created_on and grain in ('month', 'quarter', 'year')
group by period
having part_rated >= 20
