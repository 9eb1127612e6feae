game: 3x3
steps: 500_000
learner:
  name: py:own_learner:SmallTable
  epsilon: 0.6
opponents: {self: 3, "minimax:depth=2": 1}
eval: {every: 250_000}
