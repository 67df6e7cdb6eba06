version: 2

models:
  - name: fct_ad_days
    description: One row for each of the company's ad campaigns and each day on which it spent.
    config:
      meta:
        layer:
          key: ad_day_id
          key_is_text: true
          anchor: spent_on
          recorded_in: [google_ads.campaign_stats, google_ads.ad_stats, facebook_ads.basic_ad, facebook_ads.basic_ad_actions]
          dimensions:
            spent_on: {type: date, means: The day in the shop's time zone.}
            platform: {means: Google Ads or Meta.}
            campaign: {means: Its current name.}
          metrics:
            ad_spend: {agg: sum, of: spend_cents, unit: usd, means: Spend on both platforms.}
            google_ad_spend:
              {agg: sum, of: spend_cents, where: {platform: Google Ads}, unit: usd, means: Spend on Paid Search.}
            meta_ad_spend: {agg: sum, of: spend_cents, where: {platform: Meta}, unit: usd, means: Spend on Paid Social.}
            ad_clicks: {agg: sum, of: clicks, means: Clicks that led to the shop.}
            ad_impressions: {agg: sum, of: impressions, means: How often ads were shown.}
            claimed_purchases: {agg: sum, of: claimed_orders, means: Purchases that the platforms credit to ads.}
            claimed_value: {agg: sum, of: claimed_cents, unit: usd, means: The value that they report for those.}
            view_through_purchases: {agg: sum, of: view_through_orders, means: Claimed purchases without a click.}
            cost_per_click: {formula: ad_spend / ad_clicks, unit: usd, means: Ad spend per click.}
            ad_share_of_sales:
              {formula: 100.0 * ad_spend / net_sales, unit: percent, means: Ad spend in percent of net sales.}
            ad_spend_per_new_customer:
              {formula: ad_spend / new_customers, unit: usd, means: All ad spend per new customer.}

  - name: fct_sessions
    description: One row for each visit to the live shop by a person, since web analytics began.
    config:
      meta:
        layer:
          key: session_id
          key_is_text: true
          anchor: visitor_id
          recorded_in: [ga4.events]
          dimensions:
            started_on: {type: date, means: The day in the shop's time zone.}
            channel: {means: How this session came.}
            campaign: {means: The ad campaign's current name.}
            device: {means: "Desktop, mobile or tablet."}
            browser: {means: The visitor's browser.}
            country: {means: Where the visitor was.}
            product: {means: The product whose page it viewed.}
            is_first_visit: {type: boolean, means: It is the visitor's first session ever.}
            funnel_step:
              type: number
              means: The furthest reached. 0 landed, 1 viewed a product, 2 added to cart, 3 began checkout, 4 purchased.
          metrics:
            session_count: {agg: count, means: Sessions.}
            visitors: {agg: count_distinct, of: visitor_id, means: Browsers on a device.}
            product_view_sessions: {agg: sum, of: viewed_product, means: Sessions that viewed a product.}
            cart_sessions: {agg: sum, of: added_to_cart, means: Sessions that added to the cart.}
            checkout_sessions: {agg: sum, of: began_checkout, means: Sessions that began checkout.}
            site_purchases: {agg: sum, of: purchases, means: "Completed checkouts, even if later cancelled."}
            conversion_rate:
              {agg: average, of: purchased, unit: percent, means: Percent of sessions with a purchase.}
          shown_by:
            session_id_as_text: [session_count, funnel_step]
            shared_session_ids: [session_count, funnel_step]

  - name: fct_emails
    description: One row for each marketing email that a customer received.
    config:
      meta:
        layer:
          key: email_id
          key_is_text: true
          recorded_in: [klaviyo.event]
          joins: {customers: customer_id}
          dimensions:
            sent_on: {type: date, means: The day on which it was sent.}
            kind: {means: newsletter or flow.}
            message: {means: The newsletter's or flow's name.}
          metrics:
            emails_sent: {agg: sum, of: sent, means: Emails to real subscribers.}
            emails_opened: {agg: sum, of: opened, means: Emails that a person opened.}
            emails_clicked: {agg: sum, of: clicked, means: Emails that a person clicked in.}
            unsubscribes: {agg: sum, of: unsubscribed, means: Emails from which the person unsubscribed.}
            open_rate: {formula: 100.0 * emails_opened / emails_sent, unit: percent, means: Percent of emails opened.}
            click_to_open_rate:
              {formula: 100.0 * emails_clicked / emails_opened, unit: percent, means: Percent of opened emails clicked.}
            unsubscribe_rate:
              {formula: 100.0 * unsubscribes / emails_sent, unit: percent, means: Unsubscribes per hundred emails.}

  - name: fct_email_orders
    description: One row for each order that Klaviyo credits to an email.
    config:
      meta:
        layer:
          key: order_id
          anchor: ordered_at
          recorded_in: [klaviyo.event]
          joins: {orders: order_id}
          dimensions:
            ordered_on: {type: date, means: The day of the order.}
            kind: {means: newsletter or flow.}
            message: {means: The credited newsletter's or flow's name.}
          metrics:
            orders_credited_to_email: {agg: count, means: Orders that Klaviyo credits to an email.}
            value_credited_to_email:
              {agg: sum, of: total_cents, unit: usd, means: "Their totals, with tax and shipping."}
