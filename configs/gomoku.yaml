# pretrained:gomoku is the last checkpoint of this run. docs/learners.md explains its keys.
game: gomoku
seed: 0
steps: 2_500_000
parallel_games: 32

learner:
  name: gumbel
  network: patterns
  nearby: true
  hidden: [32, 32, 32, 32, 32, 32, 32, 32]
  simulations: 24
  exploration: 0.8
  position_memory: 16_000
  optimiser: muon
  batch_size: 256
  learning_rate: 0.01
  final_learning_rate: 1e-4
  weight_decay: 0.02
  average_over: 8
  final_average_over: 100

openings:
  share: 0.97
  plies: 7
  candidates: 3

eval:
  every: 125_000
  early: false
  against: [minimax:medium]
  games: 50
  opening_moves: 4
