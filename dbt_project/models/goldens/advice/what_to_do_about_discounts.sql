{#
tier: prescriptive
domain: sales
answer: rubric
unit: usd
incident: leaked_code
size: the discounts given through that code over the two weeks
asks:
  - Discounts ate far more of our sales than usual in the two weeks from {since}. What should we do so that it doesn't happen again, and how much money was at stake?
  - We gave away much more in discounts in the fortnight starting {since}. What do you recommend? Back it with the amount involved.
criteria:
  - It recommends disabling, replacing or restricting the code {subject} in particular.
decoys:
  - The usual welcome and loyalty codes are too generous.
example: >
  Disable {subject} and issue single-use codes in its place. It was meant for a few people but leaked, and gave away
  about {value} in those two weeks. The other codes behaved as usual, so leave them alone.
#}
select since, sum(discount_cents) / 100 as value
from {{ ref('sales') }}
join {{ ref('windows') }} on day = ordered_on and event = 'leaked_code' and phase = 'during'
where discount_code = subject
group by all
