def answer(question, tools):
    result = tools.run_sql('select count(*) from shopify."order" where not test')
    return f"The answer is {result.rows[0][0]:,}."
