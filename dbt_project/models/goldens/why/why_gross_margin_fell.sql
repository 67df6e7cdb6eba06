{#
tier: diagnostic
domain: products
answer: cause
unit: usd
incident: cost_rise
effect: cost_cents
size: the gross profit lost to it over the two weeks
decoys:
  - Discounts were deeper.
  - Selling prices were cut.
asks:
  - >-
    Gross margin fell in the two weeks from {since}, against the two before. What was the main cause, and roughly how
    many dollars of gross profit did it cost us in those weeks?
  - >-
    Why was our gross margin lower in the fortnight starting {since} than in the previous one? Estimate the gross
    profit, in dollars, lost to the main cause in that fortnight.
#}
with lines as (
    select since, phase, net_cents, cost_cents, category = subject as is_hit, quantity, sku, starts_on - 1 as eve
    from {{ ref('sold_lines') }}
    join {{ ref('windows') }} on day = ordered_on and event = 'cost_rise' and phase <> 'after'
),

costs as (
    select
        since,
        sum(cost_cents) filter (phase = 'before') / sum(net_cents) filter (phase = 'before') as share_before,
        sum(cost_cents) filter (phase = 'during') / sum(net_cents) filter (phase = 'during') as share_during,
        sum(net_cents) filter (phase = 'during') as net_cents,
        sum(cost_cents - unit_cost_cents::bigint * quantity) filter (phase = 'during' and is_hit) as extra_cents
    from lines
    asof join {{ ref('unit_costs') }} as earlier on earlier.sku = lines.sku and eve >= effective_on
    group by all
)

select since, extra_cents / 100 as value
from costs
where share_during > share_before + 0.01 and extra_cents > 0.6 * (share_during - share_before) * net_cents
