{#
domain: marketing
asks:
  - How many purchases does {platform} claim for our ads in {period}?
  - According to {platform} itself, how many purchases did our ads there generate in {period}?
  - What is the number of claimed purchases for our campaigns on {platform} in {period}?
#}
select period, platform, sum(claimed_orders) as value
from {{ ref('ad_days') }}
join {{ ref('periods') }} using (day)
where grain in ('month', 'quarter')
group by all
