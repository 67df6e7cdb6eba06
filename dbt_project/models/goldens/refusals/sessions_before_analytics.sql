{#
tier: descriptive
domain: web
answer: refusal
because: unanswerable
reason: >-
  Web analytics had not begun in {period}, so the warehouse holds no sessions for it. That does not mean there were
  none.
asks:
  - How many sessions did the site have in {period}?
  - What was our total number of web sessions in {period}?
  - How many visits did our site get in {period}, counted as sessions?
#}
-- There is no figure to give.
select distinct period, 0 as value from {{ ref('periods') }} where grain = 'month' and not has_web
