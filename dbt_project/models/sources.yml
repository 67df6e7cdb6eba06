version: 2

sources:
  - name: shopify
    description: Shopify in its REST shape, as Fivetran lands it.
    database: warehouse
    tables:
      - name: shop
      - name: location
      - name: customer
      - name: product
      - name: product_variant
      - name: inventory_item
      - name: inventory_level
      - name: inventory_quantity
      - name: order
      - name: order_line
      - name: order_tag
      - name: order_url_tag
      - name: order_discount_code
      - name: discount_application
      - name: discount_allocation
      - name: discount_code_basic
      - name: discount_redeem_code
      - name: order_shipping_line
      - name: order_shipping_tax_line
      - name: tax_line
      - name: transaction
      - name: refund
      - name: order_line_refund
      - name: order_adjustment
      - name: fulfillment
      - name: fulfillment_event
      - name: abandoned_checkout
  - name: stripe
    description: Stripe as Fivetran lands it.
    database: warehouse
    tables:
      - name: account
      - name: customer
      - name: payment_intent
      - name: charge
      - name: refund
      - name: dispute
      - name: balance_transaction
      - name: payout
      - name: payout_balance_transaction
  - name: zendesk
    description: Zendesk Support as Fivetran lands it.
    database: warehouse
    tables:
      - name: ticket
      - name: ticket_comment
      - name: ticket_field_history
      - name: ticket_tag
      - name: user
      - name: group
      - name: satisfaction_rating
  - name: facebook_ads
    description: Meta ads as Fivetran lands them.
    database: warehouse
    tables:
      - name: account_history
      - name: campaign_history
      - name: ad_set_history
      - name: ad_history
      - name: basic_ad
      - name: basic_ad_actions
      - name: basic_ad_action_values
  - name: google_ads
    description: Google Ads as Fivetran lands it.
    database: warehouse
    tables:
      - name: account_history
      - name: campaign_history
      - name: campaign_stats
      - name: ad_stats
  - name: klaviyo
    description: Klaviyo as Fivetran lands it.
    database: warehouse
    tables:
      - name: campaign
      - name: flow
      - name: metric
      - name: person
      - name: event
  - name: ga4
    description: Google Analytics 4, in the shape of its BigQuery export.
    database: warehouse
    tables:
      - name: events
  - name: finance
    description: The finance team's spreadsheet, for what no connector holds.
    database: warehouse
    tables:
      - name: exchange_rates
      - name: product_costs
