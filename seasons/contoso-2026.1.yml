# 100 tasks: 32 aggregate, 32 window, 24 discovery and 12 refusal. The offline judge can decide all of them.
suite: contoso
seed: 23
scale: 1
as_of: 2026-07-15
questions: 100
judge: offline
controls: [oracle, refuser, vandal]
