-- Shopify in its REST shape, as Fivetran lands it. Names as in fivetran/dbt_shopify 1.8.0.
create schema shopify;

create table shopify.shop (
    _fivetran_deleted boolean, _fivetran_synced timestamp, address_1 varchar, address_2 varchar,
    checkout_api_supported boolean, city varchar, cookie_consent_level varchar, country varchar,
    country_code varchar, country_name varchar, county_taxes boolean, created_at timestamp, currency varchar,
    customer_email varchar, domain varchar, eligible_for_card_reader_giveaway boolean,
    eligible_for_payments boolean, email varchar, enabled_presentment_currencies varchar,
    google_apps_domain varchar, google_apps_login_enabled boolean, has_discounts boolean,
    has_gift_cards boolean, has_storefront boolean, iana_timezone varchar, id bigint, latitude double,
    longitude double, money_format varchar, money_in_emails_format varchar,
    money_with_currency_format varchar, money_with_currency_in_emails_format varchar,
    myshopify_domain varchar, name varchar, password_enabled boolean, phone varchar,
    plan_display_name varchar, plan_name varchar, pre_launch_enabled boolean, primary_locale varchar,
    province varchar, province_code varchar, requires_extra_payments_agreement boolean,
    setup_required boolean, shop_owner varchar, source varchar, tax_shipping boolean, taxes_included boolean,
    timezone varchar, updated_at timestamp, weight_unit varchar, zip varchar
);

create table shopify.location (
    _fivetran_deleted boolean, _fivetran_synced timestamp, active boolean, address_1 varchar,
    address_2 varchar, city varchar, country varchar, country_code varchar, country_name varchar,
    created_at timestamp, id bigint, legacy boolean, localized_country_name varchar,
    localized_province_name varchar, name varchar, phone varchar, province varchar, province_code varchar,
    updated_at timestamp, zip varchar
);

create table shopify.customer (
    _fivetran_synced timestamp, accepts_marketing boolean, created_at timestamp, default_address_id bigint,
    email varchar, first_name varchar, id bigint, last_name varchar, orders_count bigint, phone varchar,
    state varchar, tax_exempt boolean, total_spent double, updated_at timestamp, verified_email boolean,
    email_marketing_consent_consent_updated_at timestamp, email_marketing_consent_opt_in_level varchar,
    email_marketing_consent_state varchar, note varchar, accepts_marketing_updated_at timestamp,
    marketing_opt_in_level varchar, currency varchar, _fivetran_deleted boolean
);

create table shopify.product (
    _fivetran_deleted boolean, _fivetran_synced timestamp, created_at timestamp, handle varchar, id bigint,
    product_type varchar, published_at timestamp, published_scope varchar, title varchar,
    updated_at timestamp, vendor varchar, status varchar
);

create table shopify.product_variant (
    id bigint, _fivetran_synced timestamp, created_at timestamp, updated_at timestamp, product_id bigint,
    inventory_item_id bigint, title varchar, price double, sku varchar, position bigint,
    inventory_policy varchar, compare_at_price double, taxable boolean, barcode varchar,
    inventory_quantity bigint, tax_code varchar, available_for_sale boolean, display_name varchar,
    legacy_resource_id bigint, requires_components boolean, sellable_online_quantity bigint
);

create table shopify.inventory_item (
    _fivetran_deleted boolean, _fivetran_synced timestamp, country_code_of_origin varchar,
    created_at timestamp, id bigint, province_code_of_origin varchar, requires_shipping boolean, sku varchar,
    tracked boolean, updated_at timestamp, duplicate_sku_count bigint, harmonized_system_code varchar,
    inventory_history_url varchar, legacy_resource_id bigint, measurement_id bigint,
    measurement_weight_value double, measurement_weight_unit varchar, tracked_editable_locked boolean,
    tracked_editable_reason varchar, unit_cost_amount double, unit_cost_currency_code varchar, cost double
);

create table shopify.inventory_level (
    _fivetran_synced timestamp, inventory_item_id bigint, location_id bigint, updated_at timestamp,
    can_deactivate boolean, created_at timestamp, deactivation_alert varchar, id bigint
);

create table shopify.inventory_quantity (
    id bigint, inventory_item_id bigint, inventory_level_id bigint, name varchar, quantity bigint,
    updated_at timestamp, _fivetran_synced timestamp
);

create table shopify."order" (
    id bigint, processed_at timestamp, updated_at timestamp, user_id bigint, total_discounts double,
    total_discounts_set varchar, total_line_items_price double, total_line_items_price_set varchar,
    total_price double, total_price_set varchar, total_tax_set varchar, total_tax double,
    source_name varchar, subtotal_price double, taxes_included boolean, total_weight bigint,
    total_tip_received double, landing_site_base_url varchar, location_id bigint, name varchar, note varchar,
    number bigint, order_number bigint, cancel_reason varchar, cancelled_at timestamp, cart_token varchar,
    checkout_token varchar, closed_at timestamp, created_at timestamp, currency varchar, customer_id bigint,
    email varchar, financial_status varchar, fulfillment_status varchar, referring_site varchar,
    billing_address_address_1 varchar, billing_address_address_2 varchar, billing_address_city varchar,
    billing_address_company varchar, billing_address_country varchar, billing_address_country_code varchar,
    billing_address_first_name varchar, billing_address_last_name varchar, billing_address_latitude varchar,
    billing_address_longitude varchar, billing_address_name varchar, billing_address_phone varchar,
    billing_address_province varchar, billing_address_province_code varchar, billing_address_zip varchar,
    browser_ip varchar, buyer_accepts_marketing boolean, total_shipping_price_set varchar,
    shipping_address_address_1 varchar, shipping_address_address_2 varchar, shipping_address_city varchar,
    shipping_address_company varchar, shipping_address_country varchar,
    shipping_address_country_code varchar, shipping_address_first_name varchar,
    shipping_address_last_name varchar, shipping_address_latitude varchar,
    shipping_address_longitude varchar, shipping_address_name varchar, shipping_address_phone varchar,
    shipping_address_province varchar, shipping_address_province_code varchar, shipping_address_zip varchar,
    test boolean, token varchar, _fivetran_synced timestamp, _fivetran_deleted boolean, app_id bigint,
    checkout_id bigint, client_details_user_agent varchar, customer_locale varchar, order_status_url varchar,
    presentment_currency varchar, confirmed boolean, source_identifier varchar, current_total_price double
);

create table shopify.order_line (
    _fivetran_synced timestamp, fulfillable_quantity bigint, fulfillment_status varchar, gift_card boolean,
    grams bigint, id bigint, index bigint, name varchar, order_id bigint, pre_tax_price double,
    pre_tax_price_set varchar, price double, price_set varchar, product_id bigint, quantity bigint,
    requires_shipping boolean, sku varchar, taxable boolean, tax_code varchar, title varchar,
    total_discount double, total_discount_set varchar, variant_id bigint, variant_title varchar,
    variant_inventory_management varchar, vendor varchar, properties varchar
);

create table shopify.order_tag (
    _fivetran_synced timestamp, index bigint, order_id bigint, value varchar
);

create table shopify.order_url_tag (
    _fivetran_synced timestamp, key varchar, order_id bigint, value varchar
);

create table shopify.order_discount_code (
    _fivetran_synced timestamp, amount double, code varchar, index bigint, order_id bigint, type varchar
);

create table shopify.discount_application (
    _fivetran_synced timestamp, allocation_method varchar, code varchar, description varchar, index bigint,
    order_id bigint, target_selection varchar, target_type varchar, title varchar, type varchar,
    value double, value_type varchar
);

create table shopify.discount_allocation (
    _fivetran_synced timestamp, amount double, amount_set_presentment_money_amount double,
    amount_set_presentment_money_currency_code varchar, amount_set_shop_money_amount double,
    amount_set_shop_money_currency_code varchar, discount_application_index bigint, index bigint,
    order_line_id bigint
);

create table shopify.discount_code_basic (
    _fivetran_synced timestamp, id bigint, title varchar, status varchar, created_at timestamp,
    updated_at timestamp, starts_at timestamp, ends_at timestamp, recurring_cycle_limit bigint,
    applies_once_per_customer boolean, async_usage_count bigint, usage_limit bigint, codes_count bigint,
    codes_precision varchar, combines_with_order_discounts boolean, combines_with_product_discounts boolean,
    combines_with_shipping_discounts boolean, customer_selection_all_customers boolean,
    total_sales_amount double, total_sales_currency_code varchar
);

create table shopify.discount_redeem_code (
    _fivetran_synced timestamp, async_usage_count bigint, code varchar, created_by_description varchar,
    created_by_id bigint, created_by_title varchar, discount_id bigint, discount_type varchar, id bigint
);

create table shopify.order_shipping_line (
    _fivetran_synced timestamp, carrier_identifier varchar, code varchar, delivery_category varchar,
    discounted_price double, discounted_price_set varchar, id bigint, order_id bigint, phone varchar,
    price double, price_set varchar, requested_fulfillment_service_id varchar, source varchar, title varchar
);

create table shopify.order_shipping_tax_line (
    _fivetran_synced timestamp, index bigint, order_shipping_line_id bigint, price double, price_set varchar,
    rate double, title varchar
);

create table shopify.tax_line (
    _fivetran_synced timestamp, index bigint, order_line_id bigint, price double, price_set varchar,
    rate double, title varchar
);

create table shopify."transaction" (
    id bigint, order_id bigint, refund_id bigint, amount double, created_at timestamp,
    processed_at timestamp, device_id bigint, gateway varchar, source_name varchar, message varchar,
    currency varchar, location_id bigint, parent_id bigint, payment_avs_result_code varchar,
    payment_credit_card_bin varchar, payment_cvv_result_code varchar, payment_credit_card_number varchar,
    payment_credit_card_company varchar, kind varchar, receipt varchar, currency_exchange_id bigint,
    currency_exchange_adjustment double, currency_exchange_original_amount double,
    currency_exchange_final_amount double, currency_exchange_currency varchar, error_code varchar,
    status varchar, test boolean, user_id bigint, _fivetran_synced timestamp,
    authorization_expires_at timestamp, "authorization" varchar
);

create table shopify.refund (
    _fivetran_synced timestamp, created_at timestamp, id bigint, note varchar, order_id bigint,
    processed_at timestamp, restock boolean, total_duties_set varchar, user_id bigint
);

create table shopify.order_line_refund (
    _fivetran_synced timestamp, id bigint, location_id bigint, order_line_id bigint, subtotal double,
    subtotal_set varchar, total_tax double, total_tax_set varchar, quantity double, refund_id bigint,
    restock_type varchar
);

create table shopify.order_adjustment (
    id bigint, order_id bigint, refund_id bigint, amount double, amount_set varchar, tax_amount double,
    tax_amount_set varchar, kind varchar, reason varchar, _fivetran_synced timestamp
);

create table shopify.fulfillment (
    _fivetran_synced timestamp, created_at timestamp, id bigint, location_id bigint, name varchar,
    order_id bigint, service varchar, shipment_status varchar, status varchar, tracking_company varchar,
    tracking_number varchar, tracking_numbers varchar, tracking_urls varchar, updated_at timestamp
);

create table shopify.fulfillment_event (
    _fivetran_deleted boolean, _fivetran_synced timestamp, address_1 varchar, city varchar, country varchar,
    created_at timestamp, estimated_delivery_at timestamp, fulfillment_id bigint, happened_at timestamp,
    id bigint, latitude double, longitude double, message varchar, order_id bigint, province varchar,
    shop_id bigint, status varchar, updated_at timestamp, zip varchar
);

create table shopify.abandoned_checkout (
    _fivetran_deleted boolean, _fivetran_synced timestamp, abandoned_checkout_url varchar,
    billing_address_address_1 varchar, billing_address_address_2 varchar, billing_address_city varchar,
    billing_address_company varchar, billing_address_country varchar, billing_address_country_code varchar,
    billing_address_first_name varchar, billing_address_last_name varchar, billing_address_latitude varchar,
    billing_address_longitude varchar, billing_address_name varchar, billing_address_phone varchar,
    billing_address_province varchar, billing_address_province_code varchar, billing_address_zip varchar,
    buyer_accepts_marketing boolean, cart_token varchar, closed_at timestamp, created_at timestamp,
    currency varchar, customer_id bigint, customer_locale varchar, device_id bigint, email varchar,
    gateway varchar, id bigint, landing_site_base_url varchar, location_id bigint, name varchar,
    note varchar, phone varchar, presentment_currency varchar, referring_site varchar,
    shipping_address_address_1 varchar, shipping_address_address_2 varchar, shipping_address_city varchar,
    shipping_address_company varchar, shipping_address_country varchar,
    shipping_address_country_code varchar, shipping_address_first_name varchar,
    shipping_address_last_name varchar, shipping_address_latitude varchar,
    shipping_address_longitude varchar, shipping_address_name varchar, shipping_address_phone varchar,
    shipping_address_province varchar, shipping_address_province_code varchar, shipping_address_zip varchar,
    source_name varchar, subtotal_price double, taxes_included boolean, token varchar,
    total_discounts double, total_duties varchar, total_line_items_price double, total_price double,
    total_tax double, total_weight bigint, updated_at timestamp, user_id bigint
);
