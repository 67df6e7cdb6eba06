cube(`refunds`, {
  sql_table: `shopify.refund`,
  measures: { count: { type: `count` } },
});
