with topics as (
    select
        ticket_id,
        max(upper(tag[7]) || replace(tag[8:], '_', ' ')) filter (starts_with(tag, 'topic_')) as topic,
        bool_or(tag = 'closed_by_merge') as was_merged
    from {{ source('zendesk', 'ticket_tag') }}
    group by 1
),

replies as (
    select comment.ticket_id, min(comment.created) as first_reply_at
    from {{ source('zendesk', 'ticket_comment') }} as comment
    join {{ source('zendesk', 'ticket') }} as ticket on ticket.id = comment.ticket_id
    join {{ source('zendesk', 'user') }} as author on author.id = comment.user_id
    where comment.created > ticket.created_at
        -- Neither the customer's own messages nor private notes answer the customer.
        and {{ without('first_comment', "author.role = 'end-user' or not comment.public") }}
        -- Nor does a bot's acknowledgement.
        and {{ without('auto_responder', "author.email = " ~ parameter('auto_responder_email')) }}
    group by 1
),

solutions as (
    select ticket_id, min(updated) as solved_at
    from {{ source('zendesk', 'ticket_field_history') }}
    where field_name = 'status' and value in ('solved', 'closed')
    group by 1
),

ratings as (
    select
        ticket_id,
        -- A survey that was only sent is no rating, and the customer's last answer stands.
        {{ rule(
            'offered_surveys',
            "arg_max(score, created_at) filter (score != 'offered')",
            "coalesce(arg_min(score, created_at) filter (score != 'offered'), 'offered')"
        ) }} as rating
    from {{ source('zendesk', 'satisfaction_rating') }}
    group by 1
),

order_names as (
    select name, min(id) as order_id from {{ source('shopify', 'order') }} group by 1
)

select
    ticket.id as ticket_id,
    order_names.order_id,
    people.customer_id,
    ticket.created_at,
    {{ shop_date('ticket.created_at') }} as created_on,
    topics.topic,
    ticket.via_channel as channel,
    assignee.name as agent,
    replies.first_reply_at,
    solutions.solved_at,
    {{ shop_date('solutions.solved_at') }} as solved_on,
    ratings.rating
from {{ source('zendesk', 'ticket') }} as ticket
join {{ source('zendesk', 'user') }} as requester on requester.id = ticket.requester_id
join {{ source('zendesk', 'user') }} as assignee on assignee.id = ticket.assignee_id
join topics on topics.ticket_id = ticket.id
left join replies on replies.ticket_id = ticket.id
left join solutions on solutions.ticket_id = ticket.id
left join ratings on ratings.ticket_id = ticket.id
left join {{ ref('stg_shopify__people') }} as people on people.email = requester.email
left join order_names on order_names.name = regexp_extract(ticket.description, '(#\S+)\.', 1)
-- A merged ticket repeats a request that has a ticket of its own.
where {{ without('merged_tickets', 'topics.was_merged') }}
    -- Deleted tickets were spam.
    and {{ without('deleted_tickets', "ticket.status = 'deleted'") }}
    -- An app's notifications come from no customer.
    and {{ without('notification_tickets', "requester.email = " ~ parameter('notification_sender')) }}
