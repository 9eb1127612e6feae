# Trains pretrained:gomoku further. pretrained:gomoku-longer is the last checkpoint of this run.
game: gomoku
seed: 0
init: pretrained:gomoku
steps: 1_800_000
parallel_games: 64

learner:
  name: gumbel
  network: patterns
  nearby: true
  min_marks: 3
  hidden: [32, 32, 32, 32, 32, 32, 32, 32]
  simulations: 48
  exploration: 0.8
  position_memory: 100_000
  epochs: 5
  optimiser: muon
  batch_size: 384
  learning_rate: 0.005
  final_learning_rate: 1e-4
  weight_decay: 0.02
  average_over: 8
  final_average_over: 200

openings:
  share: 0.97
  plies: 7
  candidates: 2

eval:
  every: 150_000
  early: false
  against: [minimax:medium]
  games: 50
  opening_moves: 4
