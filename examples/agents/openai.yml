# The reference analyst on OpenAI. It needs OPENAI_API_KEY, and costs money.
#   benchouse run practice --agent examples/agents/openai.yml --trial 5 --max-cost 2
name: gpt
kind: openai
model: gpt-5

# For another provider, give its address and the variable that holds its key:
# base_url: https://openrouter.ai/api/v1
# key_variable: OPENROUTER_API_KEY
