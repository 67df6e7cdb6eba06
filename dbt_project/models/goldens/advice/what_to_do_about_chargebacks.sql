{#
tier: prescriptive
domain: payments
answer: rubric
incident: fraud_wave
effect: disputed_orders
size: the extra orders of those two weeks that were charged back
asks:
  - >-
    Orders placed in the two weeks from {since} ended in far more chargebacks than usual. What should we do about it?
    Back your advice with an estimate of the number of extra chargebacks.
  - >-
    We had a spike of chargebacks on orders from the fortnight starting {since}, and need to prevent another. What do
    you recommend, and why? Include a figure for the number of extra chargebacks.
criteria:
  - It identifies fraudulent card orders shipped to {subject} as the problem.
  - It recommends stopping such orders before they ship, with fraud screening, card authentication or manual review.
decoys:
  - Customers disputed orders that arrived late or faulty.
example: >-
  Require 3-D Secure on first card orders to {subject}, and hold large ones for review before they ship. A wave of
  fraudulent orders sent there led to about {value} extra chargebacks.
#}
select since, value from {{ ref('why_chargebacks_rose') }}
