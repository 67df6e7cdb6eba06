{#
tier: diagnostic
domain: sales
answer: refusal
because: false_premise
unit: percent
reason: Net sales did not fall in {period}. They rose by about {value} on the month before.
asks:
  - Why did net sales fall in {period} compared with the month before?
  - Net sales were down month on month in {period}. What was behind the drop?
#}
with months as (
    select period, starts_on, sum(net_cents) as net_cents
    from {{ ref('sales') }}
    join {{ ref('periods') }} on day = ordered_on and grain = 'month'
    group by all
)

-- A wide margin, so that the premise is false however carelessly it is checked.
select period, 100 * (net_cents / lag(net_cents) over (order by starts_on) - 1) as value
from months
qualify value > 15
