-- The finance team's spreadsheet, for what no connector holds.
create schema finance;

create table finance.exchange_rates (
    _row bigint, _fivetran_synced timestamp, month date, currency varchar, usd_per_unit double
);

create table finance.product_costs (
    _row bigint, _fivetran_synced timestamp, sku varchar, product varchar, category varchar,
    effective_date date, unit_cost_usd double
);
