# The run that made pretrained:gomoku. docs/large-boards.md explains the recipe.
game: gomoku
seed: 0
steps: 800_000
parallel_games: 32

learner:
  name: gumbel
  network: patterns
  nearby: true
  hidden: [32, 32, 32, 32, 32, 32, 32, 32]
  simulations: 16
  exploration: 0.8
  optimiser: muon
  batch_size: 128
  learning_rate: 0.015
  final_learning_rate: 5e-4
  weight_decay: 0.02
  average_over: 8
  final_average_over: 100

openings:
  share: 0.97
  plies: 7
  candidates: 3

eval:
  every: 100_000
  early: false
  against: [minimax:medium]
  games: 50
  opening_moves: 4
