-- For each window in which orders fell, the orders that its checkouts would have become at the earlier rate.
-- Whatever keeps shoppers from reaching the checkout at all is left out of that figure.
with checkouts as (
    select ordered_on as day, not is_cancelled as is_sale from {{ ref('orders') }}
    union all
    select abandoned_on, false from {{ ref('abandoned_checkouts') }}
),

counts as (
    select
        event,
        since,
        count_if(phase = 'before') as begun_before,
        count_if(phase = 'during') as begun_during,
        count_if(phase = 'before' and is_sale) as sales_before,
        count_if(phase = 'during' and is_sale) as sales_during
    from checkouts
    join {{ ref('windows') }} using (day)
    group by all
)

select event, since, begun_during * sales_before / begun_before - sales_during as orders
from counts
where sales_during < 0.9 * sales_before and orders > 0.6 * (sales_before - sales_during)
