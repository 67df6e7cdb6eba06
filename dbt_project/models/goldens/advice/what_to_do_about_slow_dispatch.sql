{#
tier: prescriptive
domain: fulfilment
answer: rubric
incident: warehouse_backlog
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
  - It identifies the wait between order and shipment as the problem.
  - It recommends acting in the company's own warehouses, such as adding capacity or alerting on unshipped orders.
decoys:
  - A carrier was slow in transit.
example: >-
  Line up extra warehouse capacity and alert on orders unshipped after two days. Orders waited days longer to leave,
  which made about {value} extra parcels late, while transit times did not change.
#}
select since, value from {{ ref('why_parcels_were_late_to_leave') }}
