{#
domain: web
unit: percent
asks:
  - Of the sessions in {period} in which the visitor {did}, what percentage went on to {next}?
  - In {period}, in what percentage of the sessions where someone {did} did they also {next}?
  - Take the sessions in {period} where the visitor {did}. In what percentage of them did the visitor go on to {next}?
#}
with reached as (
    select period, step, count(*) as sessions
    from {{ ref('sessions') }}
    join {{ ref('periods') }} on day = started_on and grain in ('week', 'month') and has_web
    group by all
),

steps(place, did, "next") as (
    values
        (1, 'viewed a product', 'add something to the cart'),
        (2, 'added something to the cart', 'begin checkout'),
        (3, 'began checkout', 'complete a purchase')
)

select
    period,
    did,
    "next",
    sum(sessions) filter (step > place) as part_went_on,
    sum(sessions) as part_reached,
    100 * part_went_on / part_reached as value
from reached
join steps on step >= place
group by period, did, "next"
having part_reached >= 30
