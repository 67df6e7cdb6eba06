# A Lightdash AI agent, with a personal access token in LIGHTDASH_API_KEY. See docs/hosted-agents.md.
name: lightdash
kind: lightdash
url: https://lightdash.example.com
build: 1.167.4
semantic_layer: lightdash
# Both are in the address of the agent's page.
project: 00000000-0000-4000-8000-000000000001
agent: 00000000-0000-4000-8000-000000000002
dialect: postgres
