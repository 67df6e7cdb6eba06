# A service that answers a POST. See docs/hosted-agents.md.
name: my-service
kind: http
url: http://127.0.0.1:8000/ask
# Change it whenever the service changes: another build is another run.
build: 1.0.0
# key_variable: MY_SERVICE_TOKEN
