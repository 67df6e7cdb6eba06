"""The smallest agent: it counts orders, whatever period was asked about, and knows nothing else."""


def answer(question, tools):
    if "how many orders" not in question.lower():
        return "I don't know."
    result = tools.run_sql("select count(*) from shopify.order")
    return f"There were {result.rows[0][0]:,} orders."
