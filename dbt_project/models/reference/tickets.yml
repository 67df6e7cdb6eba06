version: 2

models:
  - name: tickets
    description: One row for each request that a customer made to support.
    columns:
      - name: order_id
        description: The order that the request names, if any.
      - name: customer_id
        description: The shop's customer with the requester's email.
      - name: created_on
        description: The day in the shop's time zone.
      - name: topic
        description: From the ticket's one topic tag.
      - name: channel
        description: email, web or chat.
      - name: agent
        description: The name of the person that it is assigned to.
      - name: first_reply_at
        description: When a person on the team first wrote to the customer. NULL if nobody has yet.
      - name: solved_at
        description: When it was marked solved. It closes by itself four days later.
      - name: rating
        description: The customer's last answer to the survey, good or bad. NULL without one.
