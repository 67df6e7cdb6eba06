{#
tier: diagnostic
domain: payments
answer: cause
incident: fraud_wave
effect: disputed_orders
size: the extra orders of those two weeks that were charged back
decoys:
  - Customers disputed orders that arrived late or faulty.
asks:
  - >-
    Orders placed in the two weeks from {since} ended in far more chargebacks than those of the two weeks before. What
    was the main cause, where was it concentrated, and roughly how many chargebacks did it add?
  - >-
    Why were so many more of the orders from the fortnight starting {since} charged back than of those from the previous
    one? Say which orders were affected, and estimate the extra chargebacks.
#}
with totals as (
    select
        since,
        count_if(phase = 'before') as all_before,
        count_if(phase = 'during') as all_during,
        count_if(phase = 'before' and country = subject) as hit_before,
        count_if(phase = 'during' and country = subject) as hit_during
    from {{ ref('disputes') }}
    join {{ ref('sales') }} using (order_id)
    join {{ ref('windows') }} on day = ordered_on and event = 'fraud_wave'
    group by all
)

select since, hit_during - hit_before as value
from totals
where all_during > 1.15 * all_before and hit_during - hit_before > 0.6 * (all_during - all_before)
