# A program of your own, in a sandbox. This one is a small analyst on the official MCP client.
name: mcp-analyst
kind: command
model: claude-sonnet-4-6
folder: mcp_analyst
command: python agent.py --model claude-sonnet-4-6
env: [ANTHROPIC_API_KEY]
hosts: [api.anthropic.com]
