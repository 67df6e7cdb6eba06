# The agent of a GraphJin server. See docs/hosted-agents.md.
name: graphjin
kind: graphjin
url: http://127.0.0.1:8080
build: 3.21.0
# A server with JWT auth needs a token:
# key_variable: GRAPHJIN_TOKEN
