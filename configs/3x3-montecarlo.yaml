# A table that learns only from finished games, by self-play. docs/training.md explains every key.
game: 3x3
seed: 0
steps: 1_500_000        # moves played, by both sides
parallel_games: 1024    # games in each round

learner:
  name: montecarlo
  learning_rate: 1.0    # the game has no chance in it, so a new result can replace the old value
  discount: 0.95        # prefer quick wins
  epsilon: 0.3          # few exploring moves, as a result says nothing about the moves before one
  final_epsilon: 0.3
  memory_mb: 1024       # the table's cap

opponents:
  self: 1

eval:
  every: 50_000
  against: [random, perfect]
