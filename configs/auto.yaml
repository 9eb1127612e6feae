# One recipe for any game: `inarow train auto game=6x6`. docs/auto.md explains it.
game: 3x3
seed: 0
steps: 2_000_000        # the budget; a proof ends the run sooner
parallel_games: 128

learner:
  name: planner
  network: patterns
  hidden: [32, 32, 32, 32]
  column_hidden: [64, 64]
  lookahead: 1000
  optimiser: muon
  learning_rate: 0.02
  final_learning_rate: 1e-4
  decay_steps: 400
  weight_decay: 0.02
  average_over: 8
  final_average_over: 200
  order_weight: 0.3
  mistakes: 64
  mending: 200
  discount: 0.95
  margin: 0.03
  temperature: 0.05
  epsilon: 0.1
  final_epsilon: 0.1

opponents:
  self: 1
  exploiter: 3

openings:
  share: 0.5
  plies: 8

exploiter:
  guided: true
  every: 2000
  width: 300
  final_width: 5_000_000
  tolerance: 2e-4       # wider than the audit's, so that near-ties are safe too
  memory: 3000
  variation: 0.7

eval:
  every: 200_000
  against: [random, minimax:depth=2]
  games: 50
  audit_when: unbeaten
  audit_positions: 100_000_000
  count_failures: false
  stop_when_proven: true

# On a board of more than 64 cells nothing can be proven, and these take the place of those above.
large_boards:
  steps: 640_000
  parallel_games: 32
  learner:
    name: gumbel
    network: patterns
    nearby: true
    hidden: [32, 32, 32, 32, 32, 32]
    simulations: 16
    exploration: 0.8
    optimiser: muon
    batch_size: 128
    learning_rate: 0.01
    final_learning_rate: 5e-4
    weight_decay: 0.02
    average_over: 8
    final_average_over: 100
  opponents:
    self: 1
  openings:
    share: 0.97
    plies: 7
    candidates: 3
  exploiter: {}
  eval:
    every: 80_000
    against: [minimax:medium]
    games: 50
    opening_moves: 4
    early: false
