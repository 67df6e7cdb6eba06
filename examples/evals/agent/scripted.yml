name: scripted
kind: python
entry: scripted.py:answer
max_episodes: 100
