{#
domain: support
unit: hours
asks:
  - What was the median time to first reply, in hours, for tickets opened in {period}?
  - For tickets raised in {period}, what was the customer's median wait for our first reply, in hours?
  - Give me support's median first reply time in hours on the tickets that came in during {period}.
#}
select period, median(date_diff('second', created_at, first_reply_at)) / 3600 as value
from {{ ref('tickets') }}
join {{ ref('periods') }} on day = created_on and grain in ('month', 'quarter')
group by all
having count(first_reply_at) >= 12
