{#
domain: email
unit: percent
asks:
  - Of the emails from the {flow} flow that were sent in {period} and opened, what percentage were also clicked?
  - What was the click-to-open rate (clicked emails as a percentage of opened ones) for the {flow} flow's emails sent in
    {period}?
  - For the {flow} flow's emails sent in {period}, what percentage of the opened ones got a click?
#}
select
    period,
    name as flow,
    count(clicked_at) as part_clicked,
    count(opened_at) as part_opened,
    100 * part_clicked / part_opened as value
from {{ ref('emails') }}
join {{ ref('periods') }} on day = sent_on and grain in ('month', 'quarter')
where kind = 'flow'
group by period, name
having part_opened >= 30 and part_clicked >= 5
