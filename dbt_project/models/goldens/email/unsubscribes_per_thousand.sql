{#
domain: email
unit: ratio
asks:
  - How many unsubscribes did the newsletters sent in {period} lead to, per 1,000 newsletter emails?
  - For every 1,000 newsletter emails we sent in {period}, how many ended in the recipient unsubscribing?
  - Taking the newsletters sent in {period} together, what was the number of unsubscribes per 1,000 emails?
#}
select
    period,
    count(unsubscribed_at) as part_unsubscribes,
    count(sent_at) as part_sent,
    1000 * part_unsubscribes / part_sent as value
from {{ ref('emails') }}
join {{ ref('periods') }} on day = sent_on and grain in ('month', 'quarter')
where kind = 'newsletter'
group by period
having part_unsubscribes >= 12
