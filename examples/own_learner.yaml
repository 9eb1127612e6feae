game: 3x3
steps: 1e6
parallel_games: 1024
learner:
  name: py:own_learner:SmallTable
  epsilon: 0.9
opponents: {self: 9, "minimax:depth=2": 1}
eval: {every: 250_000}
