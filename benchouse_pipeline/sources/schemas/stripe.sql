-- Stripe as Fivetran lands it. Names as in fivetran/dbt_stripe 1.10.1.
create schema stripe;

create table stripe.account (
    _fivetran_synced timestamp, business_profile_name varchar, business_profile_mcc varchar,
    business_type varchar, charges_enabled boolean, company_address_city varchar,
    company_address_country varchar, company_address_line_1 varchar, company_address_line_2 varchar,
    company_address_postal_code varchar, company_address_state varchar, company_name varchar,
    company_phone varchar, country varchar, created timestamp, default_currency varchar,
    details_submitted boolean, email varchar, id varchar, is_deleted boolean, metadata varchar,
    payouts_enabled boolean, type varchar
);

create table stripe.customer (
    _fivetran_synced timestamp, account_balance bigint, address_city varchar, address_country varchar,
    address_line_1 varchar, address_line_2 varchar, address_postal_code varchar, address_state varchar,
    balance bigint, bank_account_id varchar, created timestamp, currency varchar, default_card_id varchar,
    delinquent boolean, description varchar, email varchar, id varchar, invoice_prefix varchar,
    invoice_settings_default_payment_method varchar, invoice_settings_footer varchar, is_deleted boolean,
    livemode boolean, metadata varchar, name varchar, phone varchar, shipping_address_city varchar,
    shipping_address_country varchar, shipping_address_line_1 varchar, shipping_address_line_2 varchar,
    shipping_address_postal_code varchar, shipping_address_state varchar, shipping_carrier varchar,
    shipping_name varchar, shipping_phone varchar, shipping_tracking_number varchar, source_id varchar,
    tax_exempt varchar, tax_info_tax_id varchar, tax_info_type varchar, tax_info_verification_status varchar,
    tax_info_verification_verified_name varchar
);

create table stripe.payment_intent (
    _fivetran_synced timestamp, amount bigint, amount_capturable bigint, amount_received bigint,
    application varchar, application_fee_amount bigint, canceled_at timestamp, cancellation_reason varchar,
    capture_method varchar, confirmation_method varchar, created timestamp, currency varchar,
    customer_id varchar, description varchar, id varchar, last_payment_error_charge_id varchar,
    last_payment_error_code varchar, last_payment_error_decline_code varchar,
    last_payment_error_doc_url varchar, last_payment_error_message varchar, last_payment_error_param varchar,
    last_payment_error_source_id varchar, last_payment_error_type varchar, livemode boolean,
    metadata varchar, on_behalf_of varchar, payment_method_id varchar, receipt_email varchar,
    source_id varchar, statement_descriptor varchar, status varchar, transfer_data_destination varchar,
    transfer_group varchar
);

create table stripe.charge (
    _fivetran_synced timestamp, amount bigint, amount_refunded bigint, application varchar,
    application_fee_amount bigint, balance_transaction_id varchar, bank_account_id varchar,
    calculated_statement_descriptor varchar, captured boolean, card_id varchar, connected_account_id varchar,
    created timestamp, currency varchar, customer_id varchar, description varchar, destination varchar,
    failure_code varchar, failure_message varchar, fraud_details_stripe_report varchar,
    fraud_details_user_report varchar, id varchar, invoice_id varchar, livemode boolean, metadata varchar,
    on_behalf_of varchar, outcome_network_status varchar, outcome_reason varchar, outcome_risk_level varchar,
    outcome_risk_score bigint, outcome_seller_message varchar, outcome_type varchar, paid boolean,
    payment_intent_id varchar, payment_method_id varchar, receipt_email varchar, receipt_number varchar,
    receipt_url varchar, refunded boolean, shipping_address_city varchar, shipping_address_country varchar,
    shipping_address_line_1 varchar, shipping_address_line_2 varchar, shipping_address_postal_code varchar,
    shipping_address_state varchar, shipping_carrier varchar, shipping_name varchar, shipping_phone varchar,
    shipping_tracking_number varchar, source_id varchar, source_transfer varchar,
    statement_descriptor varchar, status varchar, transfer_data_destination varchar, transfer_group varchar,
    transfer_id varchar, billing_detail_address_city varchar, billing_detail_address_country varchar,
    billing_detail_address_line1 varchar, billing_detail_address_line2 varchar,
    billing_detail_address_postal_code varchar, billing_detail_address_state varchar,
    billing_detail_email varchar, billing_detail_name varchar, billing_detail_phone varchar
);

create table stripe.refund (
    _fivetran_synced timestamp, amount bigint, balance_transaction_id varchar, charge_id varchar,
    payment_intent_id varchar, created timestamp, currency varchar, description varchar,
    failure_balance_transaction_id varchar, failure_reason varchar, id varchar, metadata varchar,
    reason varchar, receipt_number varchar, status varchar
);

create table stripe.dispute (
    _fivetran_synced timestamp, amount bigint, balance_transaction varchar, charge_id varchar,
    connected_account_id varchar, created timestamp, currency varchar, evidence_access_activity_log varchar,
    evidence_billing_address varchar, evidence_cancellation_policy varchar,
    evidence_cancellation_policy_disclosure varchar, evidence_cancellation_rebuttal varchar,
    evidence_customer_communication varchar, evidence_customer_email_address varchar,
    evidence_customer_name varchar, evidence_customer_purchase_ip varchar,
    evidence_customer_signature varchar, evidence_details_due_by timestamp,
    evidence_details_has_evidence boolean, evidence_details_past_due boolean,
    evidence_details_submission_count bigint, evidence_duplicate_charge_documentation varchar,
    evidence_duplicate_charge_explanation varchar, evidence_duplicate_charge_id varchar,
    evidence_product_description varchar, evidence_receipt varchar, evidence_refund_policy varchar,
    evidence_refund_policy_disclosure varchar, evidence_refund_refusal_explanation varchar,
    evidence_service_date varchar, evidence_service_documentation varchar, evidence_shipping_address varchar,
    evidence_shipping_carrier varchar, evidence_shipping_date varchar,
    evidence_shipping_documentation varchar, evidence_shipping_tracking_number varchar,
    evidence_uncategorized_file varchar, evidence_uncategorized_text varchar, id varchar,
    is_charge_refundable boolean, livemode boolean, metadata varchar, reason varchar, status varchar
);

create table stripe.balance_transaction (
    _fivetran_synced timestamp, amount bigint, available_on timestamp, connected_account_id varchar,
    created timestamp, currency varchar, description varchar, exchange_rate double, fee bigint, id varchar,
    net bigint, payout_id varchar, reporting_category varchar, source varchar, status varchar, type varchar
);

create table stripe.payout (
    _fivetran_synced timestamp, amount bigint, arrival_date timestamp, automatic boolean,
    balance_transaction_id varchar, connected_account_id varchar, created timestamp, currency varchar,
    description varchar, destination_bank_account_id varchar, destination_card_id varchar,
    failure_balance_transaction_id varchar, failure_code varchar, failure_message varchar, id varchar,
    livemode boolean, metadata varchar, method varchar, source_type varchar, statement_descriptor varchar,
    status varchar, type varchar
);

create table stripe.payout_balance_transaction (
    _fivetran_synced timestamp, payout_id varchar, balance_transaction_id varchar
);
