version: 2

# `meta.layer` declares a model's atoms. Its fields are described in benchouse_pipeline/layers/manifest.py.
models:
  - name: fct_orders
    description: One row for each purchase by a customer, cancelled or not.
    config:
      meta:
        layer:
          key: order_id
          recorded_in: [shopify.order]
          joins: {customers: customer_id}
          dimensions:
            ordered_on: {type: date, means: The day of the order in the shop's time zone.}
            is_cancelled: {type: boolean, means: Cancelled orders count only for cancellations and payments.}
            country: {means: The country that it ships to.}
            region: {means: The state or province that it ships to.}
            currency: {means: The currency that the buyer paid in. All amounts are in dollars.}
            channel: {means: The channel that brought the visit.}
            campaign: {means: The current name of the ad campaign that brought the visit.}
            device: {means: "Desktop, mobile or tablet."}
            discount_code: {means: The code that the buyer used.}
            customer_order_number: {type: number, means: 1 for a customer's first order. Empty if cancelled.}
            is_repeat_order: {type: boolean, means: The customer had ordered before.}
            days_since_first_order: {type: number, means: Days since the customer's first order.}
            days_since_previous_order: {type: number, means: Days since the customer's order before this one.}
          metrics:
            orders_placed: {agg: count, means: "Orders, cancelled ones included."}
            order_count: {agg: count, where: {is_cancelled: false}, means: Orders that were not cancelled.}
            cancelled_orders: {agg: count, where: {is_cancelled: true}, means: Orders that were cancelled.}
            cancellation_rate:
              {formula: 100.0 * cancelled_orders / orders_placed, unit: percent, means: Percent of orders cancelled.}
            average_order_value:
              {agg: average, of: net_cents, where: {is_cancelled: false}, unit: usd, means: Net sales per order.}
            shipping_charged:
              {agg: sum, of: shipping_cents, where: {is_cancelled: false}, unit: usd, means: Shipping without tax.}
            tax_charged: {agg: sum, of: tax_cents, where: {is_cancelled: false}, unit: usd, means: Tax on orders.}
            gift_cards_sold:
              {agg: sum, of: gift_card_cents, where: {is_cancelled: false}, unit: usd, means: Value of gift cards sold.}
            order_totals:
              agg: sum
              of: total_cents
              where: {is_cancelled: false}
              unit: usd
              means: What orders came to, with tax, shipping and gift cards.
            buying_customers:
              {agg: count_distinct, of: customer_id, where: {is_cancelled: false}, means: People who ordered.}
            repeat_orders: {agg: count, where: {is_repeat_order: true}, means: Orders after a customer's first.}
            repeat_order_sales:
              {agg: sum, of: net_cents, where: {is_repeat_order: true}, unit: usd, means: Net sales of repeat orders.}
            average_days_between_orders:
              agg: average
              of: days_since_previous_order
              unit: days
              means: Days from a customer's order to their next.

  - name: fct_customers
    description: One row for each person who has placed an order.
    config:
      meta:
        layer:
          key: customer_id
          recorded_in: [shopify.customer]
          dimensions:
            first_ordered_on: {type: date, means: The day of their first order.}
          metrics:
            new_customers: {agg: count, means: "Customers, on the day of their first order."}

  - name: fct_order_lines
    description: One row for each variant of goods on an order that was not cancelled.
    config:
      meta:
        layer:
          key: line_id
          recorded_in: [shopify.order_line]
          joins: {orders: order_id}
          dimensions:
            ordered_on: {type: date, is_atom: false, means: The day of the order.}
            sku: {means: The variant.}
            product: {means: "The product, which covers all its variants."}
            category: {means: The product's category.}
            vendor: {means: The product's maker.}
          metrics:
            units_sold: {agg: sum, of: quantity, means: Units before returns.}
            gross_sales: {agg: sum, of: gross_cents, unit: usd, means: "Prices times quantities, without tax."}
            discounts: {agg: sum, of: discount_cents, unit: usd, means: Discounts on goods.}
            net_sales: {agg: sum, of: net_cents, unit: usd, means: "Gross sales less discounts, before returns."}
            cost_of_goods: {agg: sum, of: cost_cents, unit: usd, means: What the goods cost on the day of the order.}
            gross_profit: {formula: net_sales - cost_of_goods, unit: usd, means: Net sales less the cost of goods.}
            gross_margin:
              {formula: 100.0 * gross_profit / net_sales, unit: percent, means: Gross profit in percent of net sales.}
            average_item_price: {formula: gross_sales / units_sold, unit: usd, means: Gross sales per unit.}
            units_returned: {agg: sum, of: refunded_units, means: "Units refunded, on the day of their order."}
            return_rate:
              {formula: 100.0 * units_returned / units_sold, unit: percent, means: Percent of sold units returned.}
            returned_sales:
              {agg: sum, of: refunded_cents, unit: usd, means: "Returns by product, on the day of their order."}
            revenue: {formula: net_sales - returned_goods, unit: usd, means: "Net sales less returns, each on its date."}
          shown_by:
            deleted_products: [category]

  - name: fct_refunds
    description: One row for each refund on an order that was not cancelled.
    config:
      meta:
        layer:
          key: refund_id
          recorded_in: [shopify.refund, shopify.order_line_refund]
          joins: {orders: order_id}
          dimensions:
            refunded_on: {type: date, means: The day on which it went through.}
            reason: {means: "Return, faulty or late delivery."}
          metrics:
            refund_count: {agg: count, means: Refunds.}
            refunds_given: {agg: sum, of: total_cents, unit: usd, means: "All the money given back, tax included."}
            returned_goods: {agg: sum, of: goods_cents, unit: usd, means: "Returns: goods refunded, without tax."}

  - name: fct_checkouts
    description: One row for each checkout that did not become an order.
    config:
      meta:
        layer:
          key: checkout_id
          recorded_in: [shopify.abandoned_checkout]
          dimensions:
            abandoned_on: {type: date, means: The day of the checkout.}
            country: {means: The country that it would have shipped to.}
          metrics:
            abandoned_checkouts: {agg: count, means: Checkouts that did not become an order.}
            checkout_abandonment_rate:
              formula: 100.0 * abandoned_checkouts / (abandoned_checkouts + orders_placed)
              unit: percent
              means: Percent of checkouts that did not become an order.

  - name: fct_stock
    description: One row for each variant on sale and warehouse, today.
    config:
      meta:
        layer:
          key: stock_id
          key_is_text: true
          anchor: sku
          recorded_in: [shopify.inventory_quantity, shopify.product_variant]
          dimensions:
            counted_on: {type: date, is_atom: false, means: Today. There is no history of stock.}
            sku: {is_atom: false, means: The variant.}
            product: {means: The product.}
            category: {means: The product's category.}
            warehouse: {means: Where it is held.}
          metrics:
            units_in_stock: {agg: sum, of: available_units, means: Units available to sell.}
            units_incoming: {agg: sum, of: incoming_units, means: Units on their way from suppliers.}
            stock_value: {agg: sum, of: value_cents, unit: usd, means: Available units at today's cost.}

  - name: fct_unit_costs
    description: One row for each variant and each day on which its cost changed.
    config:
      meta:
        layer:
          key: cost_id
          key_is_text: true
          anchor: sku
          recorded_in: [finance.product_costs]
          dimensions:
            effective_on: {type: date, means: The first day of this cost.}
            sku: {is_atom: false, means: The variant.}
            product: {means: The product. Its variants all cost the same.}
          metrics:
            average_unit_cost: {agg: average, of: unit_cost_cents, unit: usd, means: What one unit costs us.}
