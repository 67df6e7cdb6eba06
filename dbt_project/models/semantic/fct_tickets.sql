select
    ticket_id,
    order_id,
    customer_id,
    created_on,
    solved_on,
    topic,
    channel,
    agent,
    rating,
    (rating is not null)::int as rated,
    date_diff('second', created_at, first_reply_at) / 3600 as hours_to_first_reply,
    date_diff('second', created_at, solved_at) / 3600 as hours_to_solve
from {{ ref('tickets') }}
