{#
tier: prescriptive
domain: fulfilment
answer: rubric
incident: carrier_delay
effect: late_orders
size: the extra late parcels among the orders of those two weeks
asks:
  - >-
    Far more of the orders placed in the two weeks from {since} arrived late than usual, and I don't want a repeat. What
    should we do about it? Back your advice with an estimate of how many of those orders were late because of the main
    problem.
  - >-
    Late parcels spiked for orders of the fortnight starting {since}. What do you recommend, and why? Include a figure
    for how many of those orders were late because of the main problem.
criteria:
  - >-
    It recommends acting on {subject} in particular, such as moving parcels to other carriers when it slows, or holding
    it to its delivery times.
decoys:
  - The warehouses were slow to ship.
  - All the carriers were slow.
example: >-
  Take the delays up with {subject}, and switch parcels to the other carriers as soon as its transit times slip. It made
  about {value} extra parcels late, while our warehouses and the other carriers kept their pace.
#}
select since, value from {{ ref('why_parcels_were_late_in_transit') }}
