# A small open season for trying things out. The offline judge can decide all of its questions.
suite: commerce
seed: 7
scale: 0.1
as_of: 2026-07-15
questions: 40
answers: [number, label, ranking, table]
judge: offline
