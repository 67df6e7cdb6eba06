# What each layer defines on seed 2, model-labelled by reading it beside the reference models before it was scored.
cube:
  defined:
    - metric:order_count
    - dimension:orders.country
    - dimension:orders.ordered_on
    - dimension:order_lines.product
    - join:order_lines->orders
    - rule:test_orders
    - rule:deleted_orders
    - rule:staff_orders
    - rule:imported_history
    - rule:utc_timestamps
    - rule:gift_card_lines
  # `rows_again` repeats `count`. `net_sales` and `pieces` keep test orders.
  extra: [dimension:shop_orders.payment_state, metric:shop_orders.count, metric:shop_orders.net_sales, metric:items.pieces]
  unreadable: [file:refunds.js, metric:shop_orders.tips]

lookml:
  defined:
    - metric:ticket_count
    - metric:rated_tickets
    - metric:good_ratings
    - metric:satisfaction
    - dimension:tickets.channel
    - dimension:tickets.agent
    - dimension:tickets.rating
    - rule:notification_tickets
    - rule:offered_surveys
  # Its dates are in UTC.
  extra:
    - dimension:cases.created_date
    - metric:cases.not_by_chat
    - join:cases->requester
    - join:cases->owner
    - join:cases->last_answer
  unreadable: [metric:last_answer.recent]

snowflake:
  defined:
    - metric:card_attempts
    - metric:card_declines
    - metric:card_decline_rate
    - dimension:payments.currency
    - dimension:payments.attempted_on
    - dimension:balance_entries.kind
    - rule:stripe_test_mode
    - rule:stripe_minor_units
    - rule:utc_timestamps
  extra:
    - metric:charges.CARD_PAYMENTS
    - metric:movements.CARD_REFUNDS
    - join:charges->movements
    - query:by currency
    - instruction:sql_generation
  unreadable: [metric:movements.CLOSING_BALANCE, query:gone]

lightdash:
  defined:
    - metric:parcels_shipped
    - metric:google_ad_spend
    - dimension:shipments.carrier
    - dimension:shipments.warehouse
    - dimension:ad_days.spent_on
    - rule:aliased_carrier
    - rule:cost_in_micros
    - rule:campaign_without_ads
    # Its spend is not repeated for each version of a campaign.
    - rule:ad_history_versions
  extra:
    - dimension:parcels.tracking_number
    - metric:parcels.boxes_not_by_post
    - metric:search_ads.total_clicks
    - metric:search_ads.cpc
    - instruction:search_ads
  unreadable: [metric:search_ads.spend_lately]

metricflow:
  defined:
    - metric:emails_sent
    - metric:emails_opened
    - metric:open_rate
    - rule:resynced_events
    - rule:repeat_opens
    - rule:machine_opens
  # `emails_clicked` counts every click.
  extra: [dimension:mail.happened_at, dimension:mail.what, metric:emails_clicked, metric:delivered_so_far, query:monthly]
  unreadable: [metric:read_within_a_week]
