-- For each window whose orders arrived late far more often, how many more did than at the earlier rate.
with counts as (
    select
        event,
        since,
        count_if(phase = 'before' and is_late) / count_if(phase = 'before') as rate_before,
        count_if(phase = 'during' and is_late) as late,
        count_if(phase = 'during') as parcels
    from {{ ref('shipments') }}
    join {{ ref('sales') }} using (order_id)
    join {{ ref('windows') }} on day = ordered_on
    group by all
)

select event, since, late - rate_before * parcels as parcels
from counts
where late > 1.5 * rate_before * counts.parcels
