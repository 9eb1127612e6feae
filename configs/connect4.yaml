# The settings with which release 0.2.0 trained pretrained:connect4. The planner's search and losses
# differ today, so a run gives other weights.
game: connect4
seed: 0
steps: 11_000_000
parallel_games: 512

learner:
  name: planner
  network: patterns
  hidden: [32, 32]
  column_hidden: [96, 96, 96, 96]
  lookahead: 2000
  optimiser: muon
  batch_size: 512
  learning_rate: 0.007
  final_learning_rate: 5e-5
  weight_decay: 0.03
  average_over: 30
  final_average_over: 100
  discount: 0.985
  trace: 0.9
  margin: 0.1
  temperature: 0.04
  epsilon: 0.03
  final_epsilon: 0.02
  order_weight: 0.3
  position_memory: 200_000
  mistakes: 64
  mistake_memory: 200_000

opponents:
  self: 3
  exploiter: [0.5, 2]

openings:
  share: 0.85
  plies: 22

exploiter:
  guided: true
  every: 20_000
  width: 300
  variation: 0.7

eval:
  every: 250_000
  against: [random, minimax:depth=4]
  games: 50
  audit_positions: 0
