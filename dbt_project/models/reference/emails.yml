version: 2

models:
  - name: emails
    description: >
      One row for each marketing email that a customer received. Count emails by `sent_at`, opens by `opened_at` and
      clicks by `clicked_at`, so that a rule that is switched off moves only the figures that it would really move.
    columns:
      - name: customer_id
        description: The shop's customer with the recipient's email.
      - name: kind
        description: newsletter or flow.
      - name: name
        description: The campaign's or the flow's.
      - name: sent_on
        description: The day in the shop's time zone.
      - name: opened_at
        description: When the person first opened it.
      - name: clicked_at
        description: When the person first clicked in it.
      - name: unsubscribed_at
        description: When the person unsubscribed, if they did so from this email.

  - name: email_orders
    description: >
      One row for each order that Klaviyo credits to an email: the last that the buyer opened or clicked in the five
      days before. Orders that were later cancelled or refunded stay in.
    columns:
      - name: name
        description: The credited campaign's or flow's.
      - name: total_cents
        description: The order's total when it was placed, with tax and shipping, in dollar cents.
