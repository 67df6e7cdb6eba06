-- buyers_who_opened_a_newsletter
select percent(customer_id in (
    select customer_id from emails
    where kind = 'newsletter' and opened_at is not null and sent_on between $first and $last
))
from (select distinct customer_id from kept where ordered_on between $first and $last);

-- flow_click_to_open_rate
select percent(clicked_at is not null) from emails
where kind = 'flow' and name = $flow and opened_at is not null and sent_on between $first and $last;

-- newsletter_clickers
select count(distinct customer_id) from emails
where kind = 'newsletter' and name = $newsletter and clicked_at is not null;

-- newsletter_open_rate
select percent(opened_at is not null) from emails where kind = 'newsletter' and sent_on between $first and $last;

-- order_value_credited_to_email
select sum(total_cents) / 100 from orders semi join email_orders using (order_id)
where ordered_on between $first and $last;

-- unsubscribes_per_thousand
select 1000 * count(unsubscribed_at) / count(*) from emails
where kind = 'newsletter' and sent_on between $first and $last;
