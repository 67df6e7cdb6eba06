name: CARDS
tables:
  - name: CHARGES
    base_table: {database: RAW, schema: STRIPE, table: CHARGE}
    primary_key:
      columns: [ID]
    dimensions:
      - {name: ID, expr: ID, data_type: VARCHAR}
      - {name: PAID_IN, expr: CURRENCY, data_type: VARCHAR}
    time_dimensions:
      - name: TRIED_ON
        expr: TO_DATE(CONVERT_TIMEZONE('UTC', 'America/Los_Angeles', CREATED))
        data_type: DATE
    filters:
      - {name: LIVE, expr: LIVEMODE = TRUE}
    metrics:
      - {name: TRIES, expr: COUNT_IF(LIVEMODE)}
      - {name: FAILURES, expr: "SUM(IFF(CHARGES.LIVE AND STATUS = 'failed', 1, 0))"}
      - {name: FAILURE_RATE, expr: "DIV0(CHARGES.FAILURES, CHARGES.TRIES)"}
      - {name: CARD_PAYMENTS, expr: SUM(AMOUNT)}

  - name: MOVEMENTS
    base_table: {database: RAW, schema: STRIPE, table: BALANCE_TRANSACTION}
    primary_key:
      columns: [ID]
    dimensions:
      - {name: CATEGORY, expr: REPORTING_CATEGORY, data_type: VARCHAR}
    facts:
      - {name: DOLLARS, expr: AMOUNT / 100, data_type: NUMBER}
    metrics:
      # It forgets that some refunds fail and are sent again.
      - {name: CARD_REFUNDS, expr: "-SUM(CASE WHEN CATEGORY = 'refund' THEN DOLLARS END)"}
      - name: CLOSING_BALANCE
        expr: SUM(DOLLARS)
        non_additive_dimensions:
          - {table: MOVEMENTS, dimension: CREATED, sort_direction: ascending}

relationships:
  - name: CHARGE_TO_MOVEMENT
    left_table: CHARGES
    right_table: MOVEMENTS
    relationship_columns:
      - {left_column: BALANCE_TRANSACTION_ID, right_column: ID}

verified_queries:
  - name: by currency
    question: How many payments were tried in each currency?
    sql: SELECT PAID_IN, COUNT(*) FROM __CHARGES WHERE LIVE GROUP BY 1
  - name: gone
    question: How many invoices are there?
    sql: SELECT COUNT(*) FROM RAW.STRIPE.INVOICES

module_custom_instructions:
  sql_generation: Always apply the LIVE filter.
