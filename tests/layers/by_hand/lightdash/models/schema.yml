version: 2

sources:
  - name: shop
    schema: shopify
    tables:
      - name: fulfillment
      - name: places
        identifier: location
  - name: google_ads
    tables:
      - name: campaign_stats

models:
  - name: parcels
    meta:
      primary_key: order_id
    columns:
      - name: order_id
        meta:
          metrics:
            boxes: {type: count_distinct}
            boxes_not_by_post:
              type: count_distinct
              filters:
                - courier: "!USPS"
      - name: courier
      - name: depot
      - name: tracking_number

  - name: search_ads
    config:
      meta:
        ai_hint: Google only. Meta is not in here.
        metrics:
          cpc:
            type: number
            sql: ${spend} / nullif(${total_clicks}, 0)
    columns:
      - name: date
        config:
          meta:
            dimension: {type: date}
      - name: cost
        config:
          meta:
            dimension: {hidden: true}
            metrics:
              spend: {type: sum}
              spend_lately:
                type: sum
                filters:
                  - date: inThePast 30 days
      - name: clicks
        config:
          meta:
            dimension: {hidden: true}
            metrics:
              total_clicks: {type: sum}
