version: 2

models:
  - name: orders
    description: One row for each purchase by a customer, cancelled or not. Amounts are dollar cents without tax.
  - name: order_lines
    description: One row for each variant of goods on an order, with its cost at the time and what was refunded.
  - name: refunds
    description: One row for each refund, that of a cancelled order included.
  - name: shipments
    description: One row for each parcel that has left a warehouse.
  - name: payments
    description: One row for each attempt to pay, by any means.
  - name: balance_entries
    description: One row for each of the shop's charges, refunds and dispute movements in the Stripe balance.
  - name: disputes
    description: One row for each chargeback.
  - name: abandoned_checkouts
    description: One row for each checkout that did not become an order.
  - name: stock
    description: One row for each variant on sale and warehouse, as of the last sync.
  - name: unit_costs
    description: One row for each variant and each day on which its cost changed.
