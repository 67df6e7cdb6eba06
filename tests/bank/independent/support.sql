-- agent_slowest_to_solve
select agent, median(hours(created_at, solved_at)) from tickets where solved_on between $first and $last
group by 1 having count(*) >= 10 order by 2 desc limit 1;

-- hours_to_first_reply
select median(hours(created_at, first_reply_at)) from tickets where created_on between $first and $last;

-- late_parcels_with_a_ticket
select percent(order_id in (select order_id from tickets where topic = 'Delivery'))
from parcels where late and delivered_on between $first and $last;

-- satisfaction
select percent(rating = 'good') from tickets where rating is not null and created_on between $first and $last;

-- tickets_on_topic
select count(*) from tickets where topic = $topic and created_on between $first and $last;

-- tickets_per_hundred_orders
select 100 * count(*) / (select count(*) from kept where ordered_on between $first and $last)
from tickets where created_on between $first and $last;
