{#
domain: support
answer: label
unit: hours
asks:
  - Among support agents who solved at least ten tickets in {period}, whose median time from opening to solving on those
    tickets was the longest?
  - Which support agent had the highest median time from a ticket's opening to its solution, on the tickets they solved
    in {period}? Leave out anyone who solved fewer than ten.
  - Looking at tickets solved in {period}, and only at agents who solved ten or more, who was slowest by median time
    from opened to solved?
#}
select period, agent as label, median(date_diff('second', created_at, solved_at)) / 3600 as value
from {{ ref('tickets') }}
join {{ ref('periods') }} on day = solved_on and grain in ('month', 'quarter')
group by all
having count(*) >= 10
