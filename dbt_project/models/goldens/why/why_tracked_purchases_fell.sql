{#
tier: diagnostic
domain: web
answer: cause
traps: [purchase_tag_missing]
size: the purchases of those two weeks that web analytics missed
reason: >-
  It is only a tracking fault. Purchase events were not recorded for {subject} visitors, while the orders in Shopify
  held up.
decoys:
  - Checkout was really failing, and orders were lost.
asks:
  - >-
    Web analytics shows far fewer purchases in the two weeks from {since} than in the two before. What was the main
    cause, which visitors did it affect, and roughly how many purchases does it account for in those weeks?
  - >-
    Why did purchases in web analytics drop in the fortnight starting {since}, compared with the previous one? Say which
    visitors were affected, and estimate the purchases that the main cause took off that fortnight's count.
#}
with steady as (
    select since
    from {{ ref('sales') }}
    join {{ ref('windows') }} on day = ordered_on and event = 'purchase_tag_missing'
    group by all
    having count_if(phase = 'during') between 0.85 * count_if(phase = 'before') and 1.2 * count_if(phase = 'before')
)

select since, count_if(step = 4) as value
from {{ ref('sessions') }}
join {{ ref('windows') }} on day = started_on and event = 'purchase_tag_missing' and phase = 'during'
semi join steady using (since)
group by all
