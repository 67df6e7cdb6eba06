select
    id as charge_id,
    balance_transaction_id,
    (metadata ->> 'order_id')::bigint as order_id,
    created as attempted_at,
    status = 'succeeded' as succeeded,
    case outcome_reason when 'generic_decline' then 'card_declined' else outcome_reason end as decline_code,
    upper(currency) as currency,
    amount as local_amount
from {{ source('stripe', 'charge') }}
where {{ without('stripe_test_mode', 'not livemode') }}
    and {{ without('shared_stripe_account', 'calculated_statement_descriptor = ' ~ parameter('other_descriptor')) }}
