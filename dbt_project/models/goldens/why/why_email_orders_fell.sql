{#
tier: diagnostic
domain: email
answer: cause
incident: mail_in_spam
effect: orders
size: the orders lost to it over the two weeks
reason: Emails went out as usual but far fewer were opened at all, as when they land in spam folders.
decoys:
  - Fewer emails were sent, or the list shrank.
  - People who opened the emails were less willing to click or buy.
asks:
  - >-
    The Email channel brought far fewer orders in the two weeks from {since} than in the two before. What was the main
    cause, and roughly how many orders did it cost us in those weeks?
  - >-
    Why did orders from visits that came through our emails drop in the fortnight starting {since}, compared with the
    previous one? Estimate the orders lost to the main cause in that fortnight.
#}
with orders as (
    select since, count_if(phase = 'before') as earlier, count_if(phase = 'during') as later
    from {{ ref('sales') }}
    join {{ ref('windows') }} on day = ordered_on and event = 'mail_in_spam'
    where channel = 'Email'
    group by all
)

select since, earlier - later as value
from orders
where later < 0.7 * earlier
