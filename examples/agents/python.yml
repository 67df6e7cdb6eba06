# A Python function, run without a sandbox.
#   benchouse run practice --agent examples/agents/python.yml
name: counter
kind: python
entry: count_orders.py:answer
