select
    email_id,
    customer_id,
    sent_on,
    kind,
    name as message,
    (sent_at is not null)::int as sent,
    (opened_at is not null)::int as opened,
    (clicked_at is not null)::int as clicked,
    (unsubscribed_at is not null)::int as unsubscribed
from {{ ref('emails') }}
