{#
tier: prescriptive
domain: products
answer: rubric
incident: faulty_batch
effect: returned_units
size: the extra units returned because of it from the orders of those two weeks
asks:
  - >-
    More units came back from orders placed in the two weeks from {since} than usual. What should we do about it? Back
    your advice with an estimate of the extra units returned because of the main problem.
  - >-
    Returns jumped for orders of the fortnight starting {since}, and I don't want a repeat. What do you recommend, and
    why? Include a figure for the extra units returned because of the main problem.
criteria:
  - It identifies faulty units of {subject} as the problem.
  - >-
    It recommends acting on the quality of {subject} in particular, such as inspecting its stock or taking the batch up
    with its supplier.
decoys:
  - Parcels arrived late.
  - Returns rose across the whole range.
example: >-
  Take the faulty batch of {subject} up with its supplier, claim the cost back, and inspect its deliveries from now on.
  It led to about {value} extra returned units, while other products came back as usual.
#}
select since, value from {{ ref('why_returns_rose') }}
