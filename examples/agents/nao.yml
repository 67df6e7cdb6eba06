# The real nao, installed on first use and started in a sandbox. The key comes from ANTHROPIC_API_KEY.
name: nao-sonnet
kind: nao
model: claude-sonnet-4-6
