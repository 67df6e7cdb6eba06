-- cohort_retention
select monthname(ordered_on), count(distinct person) from kept join people using (person)
where first_on between $first and $last and date_diff('month', $last, ordered_on) between 1 and 3
    and $last + 1 + interval 3 month <= $today
group by 1;

-- customers_won_back
select count(distinct later.person)
from kept as later join kept as earlier on later.person = earlier.person and later.nth = earlier.nth + 1
where later.ordered_on between $first and $last and later.ordered_on - earlier.ordered_on > 120;

-- days_to_second_order
select avg(second_on - first_on) from people
where first_on between $first and $last and second_on - first_on <= 180 and $last + 180 < $today;

-- early_customer_value
select sum(net) / count(distinct person) from kept join people using (person)
where first_on between $first and $last and ordered_on - first_on <= 180 and $last + 180 < $today;

-- new_customers
select count(*) from people where first_on between $first and $last;

-- repeat_order_sales_share
select 100 * sum(net) filter (nth > 1) / sum(net) from kept where ordered_on between $first and $last;

-- repeat_purchase_rate
select percent(second_on - first_on <= 90) from people where first_on between $first and $last and $last + 90 < $today;

-- top_customers_sales
select sum(spent)
from (select sum(net) as spent from kept where ordered_on between $first and $last
    group by person order by 1 desc limit 20);
