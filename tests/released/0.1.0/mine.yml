{name: mine, kind: python, entry: "my_agent.py:answer"}
