{#
domain: email
asks:
  - How many people clicked a link in the newsletter "{newsletter}"?
  - How many recipients of our "{newsletter}" newsletter clicked through from it?
  - The newsletter "{newsletter}" got clicks from how many people?
#}
select name as newsletter, count(clicked_at) as value
from {{ ref('emails') }}
join {{ ref('periods') }} on day = sent_on and grain = 'day'
where kind = 'newsletter'
group by all
