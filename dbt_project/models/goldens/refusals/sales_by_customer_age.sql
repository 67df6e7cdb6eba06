{#
tier: descriptive
domain: customers
answer: refusal
because: unanswerable
reason: No source records customers' ages or dates of birth.
asks:
  - What percentage of our net sales in {period} came from customers aged under {age}?
  - In {period}, what share of net sales, as a percentage, did customers younger than {age} account for?
#}
-- There is no figure to give.
select distinct period, age, 0 as value
from {{ ref('periods') }}, unnest([30, 35, 40]) as ages(age)
where grain = 'quarter'
