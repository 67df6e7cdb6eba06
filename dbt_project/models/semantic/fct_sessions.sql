select
    session_id,
    visitor_id,
    started_on,
    channel,
    campaign,
    device,
    browser,
    country,
    product,
    is_first_visit,
    step as funnel_step,
    (step >= 1)::int as viewed_product,
    (step >= 2)::int as added_to_cart,
    (step >= 3)::int as began_checkout,
    (step = 4)::int as purchased,
    purchases
from {{ ref('sessions') }}
