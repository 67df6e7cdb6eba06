{#
tier: diagnostic
domain: products
answer: cause
unit: usd
incident: product_mix_shift
size: what the change of mix alone took off the average price of a unit
decoys:
  - Prices were cut.
  - Discounts were deeper.
asks:
  - >-
    Gross sales per unit sold fell in the two weeks from {since}, against the two before. What was the main cause, what
    happened to our prices, and roughly how many dollars per unit did that cause alone take off the average?
  - >-
    Why was the average price of the items we sold, before discounts, lower in the fortnight starting {since} than in
    the previous one? Say whether our prices changed, and estimate the main cause's own effect in dollars per item.
#}
with categories as (
    select
        since,
        sum(quantity) filter (phase = 'before') as units_before,
        sum(quantity) filter (phase = 'during') as units_during,
        sum(gross_cents) filter (phase = 'before') / units_before as price_before,
        sum(gross_cents) filter (phase = 'during') / units_during as price_during
    from {{ ref('sold_lines') }}
    join {{ ref('windows') }} on day = ordered_on and event = 'product_mix_shift'
    group by since, category
),

averages as (
    select
        since,
        weighted_avg(price_before, units_before) as earlier,
        weighted_avg(price_during, units_during) as later,
        weighted_avg(price_during, units_before) as later_at_old_mix,
        weighted_avg(price_before, units_during) as earlier_at_new_mix
    from categories
    group by all
)

-- The mix can be valued at either fortnight's prices, so this is midway. The average must fall while prices rise.
select since, (later_at_old_mix - later + earlier - earlier_at_new_mix) / 200 as value
from averages
where later < 0.97 * earlier and later > earlier_at_new_mix
