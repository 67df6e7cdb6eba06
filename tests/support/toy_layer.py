"""A MetricFlow layer over the toy season, as a data team would write one."""

from tests.support.layers import write_files

DEFINITIONS = """
semantic_models:
  - name: orders
    model: ref('real_orders')
    defaults: {agg_time_dimension: ordered_on}
    entities: [{name: sale, type: primary, expr: id}]
    dimensions:
      - {name: ordered_on, type: time, expr: created_at, type_params: {time_granularity: day}}
      - {name: country, type: categorical, description: Where it went.}
    measures:
      - {name: revenue, agg: sum, expr: total_price}
      - {name: order_count, agg: sum, expr: "1"}
metrics:
  - {name: revenue, type: simple, description: In dollars., type_params: {measure: revenue}}
  - {name: order_count, type: simple, type_params: {measure: order_count}}
saved_queries:
  - {name: all_orders, description: How many., query_params: {metrics: [order_count]}}
"""
REAL_ORDERS = 'select * from shopify."order" where not test'


def toy_layer(folder, model=REAL_ORDERS):
    return write_files(folder, {"models/orders.yml": DEFINITIONS, "models/real_orders.sql": model})
