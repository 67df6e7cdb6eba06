{#
domain: email
unit: percent
asks:
  - What percentage of the newsletter emails we sent in {period} were opened?
  - Taking all the newsletters sent in {period} together, what was the open rate, as a percentage?
  - Of all the newsletter emails that went out in {period}, what percentage did the recipient open?
#}
select period, count(opened_at) as part_opened, count(sent_at) as part_sent, 100 * part_opened / part_sent as value
from {{ ref('emails') }}
join {{ ref('periods') }} on day = sent_on and grain in ('month', 'quarter')
where kind = 'newsletter'
group by period
having part_opened >= 30
