-- For each recent Monday, the two weeks from it against the two before. Older orders may have been imported, and a
-- careless check would then date them wrongly.
with weeks as (
    select
        starts_on, days_since, count(*) as orders, sum(gross_cents) as gross_cents, sum(discount_cents) as discount_cents
    from {{ ref('sales') }}
    join {{ ref('periods') }} on day = ordered_on and grain = 'week'
    group by all
)

select
    strftime(starts_on, '%-d %B %Y') as since,
    sum(orders) over later / sum(orders) over earlier - 1 as orders_growth,
    sum(gross_cents) over later / sum(gross_cents) over earlier - 1 as gross_growth,
    sum(discount_cents) over later / sum(discount_cents) over earlier - 1 as discounts_growth
from weeks
window
    earlier as (order by starts_on rows between 2 preceding and 1 preceding),
    later as (order by starts_on rows between current row and 1 following)
qualify count(*) over later = 2 and days_since < 300
