# The reference analyst on Claude. It needs ANTHROPIC_API_KEY, and costs money.
#   benchouse run practice --agent examples/agents/anthropic.yml --trial 5 --max-cost 2
name: sonnet
kind: anthropic
model: claude-sonnet-4-6
