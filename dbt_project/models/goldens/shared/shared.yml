version: 2

models:
  - name: periods
    description: >
      One row for each day and each whole day, week, month, quarter or year that holds it. The season's
      unsettled last days are in no period.
  - name: windows
    description: >
      One row for each incident or tracking fault and each day of the fortnights before, during and after it.
  - name: sales
    description: One row for each order that was not cancelled.
  - name: sold_lines
    description: One row for each line of goods on a sale.
  - name: customer_sales
    description: One row for each sale, with its place in its customer's history.
  - name: sale_refunds
    description: One row for each refund on a sale.
