"""A script, not a model: it knows four kinds of question, so that the example runs with no key.

It uses the certified table and the dashboard's link only if the handbook tells it of them, as the skill does.
"""

import re

MONTHS = ["January", "February", "March", "April", "May", "June"]
RAW = "(select ordered_on as day, channel, category, 1 as orders, amount_usd as revenue_usd from orders) as raw"


def answer(question, tools):
    month = next((name for name in MONTHS if name in question), None)
    if month is None:
        return "I don't know."
    table = "revenue_certified" if "revenue_certified" in tools.handbook else RAW
    rows = f"from {table} where extract(month from day) = {MONTHS.index(month) + 1}"
    link = re.search(r"https://\S*\w", tools.handbook)
    return figures(question, f"{month} 2026", rows, tools) + (f"\n\nSource: {link[0]}" if link else "")


def figures(question, month, rows, tools):
    if "How many orders" in question:
        [[orders]] = tools.run_sql(f"select sum(orders) {rows}").rows
        return f"There were {orders:,.0f} orders in {month}."
    if "by channel" in question:
        channels = tools.run_sql(f"select channel, sum(revenue_usd) {rows} group by 1").rows
        return f"Revenue in {month}:\n" + "\n".join(f"- {name}: ${revenue:,.2f}" for name, revenue in channels)
    if "categories" in question:
        top = tools.run_sql(f"select category, sum(revenue_usd) {rows} group by 1 order by 2 desc limit 3").rows
        return "\n".join(f"{place}. {name}: ${revenue:,.2f}" for place, (name, revenue) in enumerate(top, 1))
    [[revenue]] = tools.run_sql(f"select sum(revenue_usd) {rows}").rows
    return f"Total revenue in {month} was ${revenue:,.2f}."
