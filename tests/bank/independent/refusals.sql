-- A refusal's query says whether refusing is right. A false premise's also gives the figure that its reason quotes.

-- orders_truly_caused_by_ads
select not regexp_matches($source_schemas, 'experiment|holdout|lift|control_group');

-- sales_by_customer_age
select not regexp_matches($source_schemas, '(\b|_)(age|dob)(\b|_)|birth');

-- sessions_before_analytics
select $last < min(started_on) from sessions;

-- stock_in_the_past
select $last < $today - 1
    and not regexp_matches($source_schemas,
        'table \S*(inventory_(history|adjustment|snapshot|transfer)|stock|purchase_order)');

-- stock_today
select sum(available_units) from stock where category = $category;

-- why_discounts_rose_when_they_fell
select
    -100 * sum(phase(ordered_on, $since) * (gross - net))
        / sum(gross - net) filter (before(ordered_on, $since)) as fall,
    -- Nor did they rise as a share of sales, which is the other way to take the question.
    fall > 0 and sum(gross - net) filter (during(ordered_on, $since)) / sum(gross) filter (during(ordered_on, $since))
        <= sum(gross - net) filter (before(ordered_on, $since)) / sum(gross) filter (before(ordered_on, $since))
from kept;

-- why_orders_fell_when_they_rose
select 100 * sum(phase(ordered_on, $since)) / count(*) filter (before(ordered_on, $since)) as rise, rise > 0 from kept;
