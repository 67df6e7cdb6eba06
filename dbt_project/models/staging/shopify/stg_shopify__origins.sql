with tags as (
    select
        order_id,
        max(value) filter (key = 'utm_medium') as medium,
        max(value) filter (key = 'utm_campaign') as name
    from {{ source('shopify', 'order_url_tag') }}
    group by 1
)

select
    order_id,
    case
        when medium = 'cpc' then 'Paid Search'
        when medium = 'email' then 'Email'
        when medium = 'paid_social' then 'Paid Social'
        when {{ applies('mistagged_links') }} and medium = {{ parameter('social_medium') }} then 'Paid Social'
        else 'Other'
    end as channel,
    names.campaign
from tags
left join {{ ref('campaign_names') }} as names using (name)
