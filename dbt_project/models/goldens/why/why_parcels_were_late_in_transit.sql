{#
tier: diagnostic
domain: fulfilment
answer: cause
incident: carrier_delay
effect: late_orders
size: the extra late parcels among the orders of those two weeks
decoys:
  - The warehouses were slow to ship.
  - All the carriers were slow.
asks:
  - >-
    Far more of the orders placed in the two weeks from {since} arrived late than of those from the two weeks before.
    What was the main cause, and roughly how many extra late parcels did it lead to among those orders?
  - >-
    Why were so many more parcels late for orders of the fortnight starting {since} than for those of the previous one?
    Estimate how many of that fortnight's orders were late because of the main cause.
#}
select since, parcels as value from {{ ref('extra_late_parcels') }} where event = 'carrier_delay'
