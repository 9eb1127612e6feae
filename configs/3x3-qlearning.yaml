# Tabular Q-learning by self-play. docs/training.md explains every key.
game: 3x3
seed: 0
steps: 500_000          # moves played, by both sides
parallel_games: 2048    # games in each round

learner:
  name: qlearning
  learning_rate: 1.0    # the game has no chance in it, so a new target can replace the old value
  discount: 0.95        # prefer quick wins
  epsilon: 0.7          # the share of exploring moves; the targets ignore how a move was chosen
  final_epsilon: 0.7
  memory_mb: 1024       # the table's cap

opponents:
  self: 1

eval:
  every: 25_000
  against: [random, perfect]
