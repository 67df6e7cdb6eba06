{#
tier: descriptive
domain: products
answer: refusal
because: unanswerable
reason: The warehouse holds only the current stock, with no history of it or of the deliveries that refilled it.
asks:
  - How many units did we have in stock in the {category} category at the end of {period}?
  - At the close of {period}, what was our stock of the {category} category, in units?
#}
-- There is no figure to give.
select distinct period, category, 0 as value
from {{ ref('periods') }}, (select distinct category from {{ ref('stock') }})
where grain = 'quarter' and days_since > 90
