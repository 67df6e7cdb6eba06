{#
tier: diagnostic
domain: sales
answer: cause
incident: checkout_failure
effect: orders
size: the orders lost to it over the two weeks
decoys:
  - Fewer people visited the site.
  - The card processor was declining more payments.
asks:
  - >-
    Orders dropped in the two weeks from {since}, against the two before. What was the main cause, and roughly how many
    orders did it cost us in those two weeks?
  - >-
    Why did we take fewer orders in the fortnight starting {since} than in the one before? Put a number on the orders
    lost to the main cause in that fortnight.
  - >-
    What was the main reason that orders fell in the two weeks from {since} compared with the previous two, and about
    how many orders did it take out of those weeks?
#}
select since, orders as value from {{ ref('lost_checkouts') }} where event = 'checkout_failure'
