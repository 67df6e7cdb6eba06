name: by_hand
profile: by_hand
vars:
  micros: 1000000
models:
  by_hand:
    +materialized: view
