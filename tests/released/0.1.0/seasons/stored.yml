seed: 41
scale: 0.05
questions: 6
answers: [number, label]
repeats: 2
controls: [oracle]
entries: [../mine.yml]
