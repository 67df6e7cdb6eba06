{#
domain: support
asks:
  - How many support tickets with the topic "{topic}" were opened in {period}?
  - In {period}, how many tickets did customers raise under the "{topic}" topic?
  - How many new tickets did support get in {period} whose topic was "{topic}"?
#}
select period, topic, count(*) as value
from {{ ref('tickets') }}
join {{ ref('periods') }} on day = created_on and grain in ('month', 'quarter')
group by all
