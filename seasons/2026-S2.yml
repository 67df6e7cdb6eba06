suite: commerce
seed: 42
scale: 1
as_of: 2026-07-15
questions: {descriptive: 42, diagnostic: 13, prescriptive: 4}
judge: claude-opus-4-8
