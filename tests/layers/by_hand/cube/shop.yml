cubes:
  - name: shop_orders
    sql_table: shopify."order"

    segments:
      - name: real
        sql: "not ${CUBE}.test and not ${CUBE}._fivetran_deleted"

    dimensions:
      - {name: id, sql: id, type: number, primaryKey: true}
      - name: ship_to
        sql: shipping_address_country
        type: string
      - name: placed_at
        sql: "timezone('America/Los_Angeles', timezone('UTC', {CUBE}.processed_at))"
        type: time
      - name: payment_state
        sql: financial_status
        type: string

    measures:
      - name: count
        type: count
      - name: rows_again
        type: countDistinct
        sql: "{CUBE}.id"
      - name: purchases
        type: count
        filters:
          - sql: "{real} and {CUBE}.cancelled_at is null"
          # Staff try out the checkout.
          - sql: "{CUBE}.id not in (select order_id from shopify.order_tag where value = 'release-test')"
      - name: net_sales
        type: sum
        sql: subtotal_price
      - name: tips
        type: sum
        sql: total_tips

  - name: items
    sql: select * from shopify.order_line

    joins:
      - name: shop_orders
        relationship: belongsTo
        sql: "${CUBE}.order_id = ${shop_orders.id}"

    dimensions:
      - {name: id, sql: id, type: number, primary_key: true}
      - {name: title, sql: title, type: string}

    measures:
      - name: pieces
        type: sum
        sql: quantity
        filters:
          - sql: "not {CUBE}.gift_card"

views:
  - name: sales
    cubes:
      - join_path: items.shop_orders
        includes: "*"
