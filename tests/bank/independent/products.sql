-- category_best_sellers
select product, sum(quantity) from goods where ordered_on between $first and $last and category = $category
group by 1 order by 2 desc limit 3;

-- category_gross_margin
select 100 * sum(net - cost) / sum(net) from goods where ordered_on between $first and $last and category = $category;

-- category_return_rate
select 100 * sum(refunded_units) / sum(quantity) from goods
where ordered_on between $first and $last and category = $category;

-- cross_category_orders
select percent(order_id in (select order_id from goods where category != $category))
from (select distinct order_id from goods where ordered_on between $first and $last and category = $category);

-- days_of_stock
select (select sum(available_units) from stock where product = $product) / (sum(quantity) / ($last - $first + 1))
from goods where ordered_on between $first and $last and product = $product;

-- most_incoming_stock
select product, sum(incoming_units) from stock where category = $category group by 1 order by 2 desc limit 1;

-- most_returned_product
select product, sum(returned) from returns
where refunded_on between $first and $last group by 1 order by 2 desc limit 1;

-- sales_by_category
select category, sum(net) from goods where ordered_on between $first and $last group by 1;

-- stock_value
select sum(available_units * cost)
from stock join (select variant_index, arg_max(cost, effective_on) as cost from cost_spells group by 1)
    using (variant_index)
where category = $category;

-- unit_cost_rise
-- A product has one answer only if all its variants agree.
select distinct 100 * (arg_max(cost, effective_on) / arg_max(cost, effective_on) filter (effective_on <= $since) - 1)
from cost_spells join variants using (variant_index) where product = $product group by variant_index;
