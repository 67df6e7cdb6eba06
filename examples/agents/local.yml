# The reference analyst on a model that you serve yourself. It needs no key.
#   llama-server -m model.gguf --port 8080 --ctx-size 32768 --parallel 1
#   benchouse run practice --agent examples/agents/local.yml --trial 2 --concurrency 1
name: local
kind: openai
model: my-model
base_url: http://127.0.0.1:8080/v1
max_tokens: 2000
