-- hours_to_ship
select median(hours(ordered_at, shipped_at)) from kept join parcels using (order_id)
where ordered_on between $first and $last and warehouse = $warehouse;

-- late_delivery_rate
select percent(late) from parcels where delivered_on between $first and $last;

-- parcels_by_carrier
select count(*) from parcels where carrier = $carrier and shipped_on between $first and $last;

-- parcels_in_transit
select count(*) filter (shipped_on <= $last) - count(*) filter (delivered_on <= $last) from parcels;

-- transit_days_by_carrier
select carrier, avg(hours(shipped_at, delivered_at)) / 24 from parcels
where delivered_on between $first and $last group by 1;
