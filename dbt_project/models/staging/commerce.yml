version: 2

models:
  - name: stg_shopify__people
    description: One row for each person, with the id of their first customer record.
  - name: stg_shopify__orders
    description: One row for each order that is a customer's purchase.
  - name: stg_shopify__lines
    description: One row for each line of those orders, gift cards included, priced without tax.
  - name: stg_shopify__origins
    description: One row for each order that came by a tagged link, with its channel and campaign.
  - name: stg_shopify__refunded_lines
    description: One row for each refunded order line.
  - name: stg_stripe__charges
    description: One row for each live attempt to pay the shop by card.
  - name: stg_stripe__balance
    description: One row for each entry in the Stripe balance, in dollar cents.
  - name: stg_finance__costs
    description: One row for each variant and each day on which its cost changed.
