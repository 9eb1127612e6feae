# The settings with which release 0.1.0 trained pretrained:6x6. A run today gives other weights,
# which need their own audit. docs/training.md explains every key.
game: 6x6
seed: 0
steps: 30_000_000
parallel_games: 1024
symmetry: true

learner:
  name: dqn
  device: cpu
  hidden: [256, 256, 256, 256]
  optimiser: muon
  batch_size: 2048
  learning_rate: 0.01
  final_learning_rate: 5e-6
  decay_power: 1.5
  weight_decay: 0.05
  average_over: 10
  trace: 0.9
  margin: 0.05
  temperature: 0.08
  epsilon: 0.08
  final_epsilon: 0.05

opponents:
  self: 5
  exploiter: 1

openings:               # random first moves, so that it also learns positions off its own lines
  share: 0.95
  plies: 16

exploiter:              # it also holds o to a win after x opens on the edge
  every: 200_000
  width: 10_000
  tolerance: 0.001      # wider than the audit's, so that near-ties are safe too
  solver_nodes: 20_000
  lines: 2000
  memory: 4000
  rewind: 3
  swap: 0.3
  fallback: perfect

eval:
  every: 3_000_000
  against: [random, minimax:depth=4]
  audit_when: always
  audit_positions: 10_000_000
  count_failures: false
