# The settings with which release 0.1.0 trained pretrained:5x5. A run today gives other weights,
# which need their own audit. docs/training.md explains every key.
game: 5x5
seed: 0
steps: 40_000_000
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
  decay_power: 3        # a long tail of small steps, which mend failures without causing others
  weight_decay: 0.05
  average_over: 10
  margin: 0.03
  temperature: 0.15
  epsilon: 0.1
  final_epsilon: 0.05

opponents:
  self: 2
  perfect: 1
  exploiter: 1

openings:               # random first moves, so that it also learns positions off its own lines
  share: 0.95
  plies: 12

exploiter:
  every: 400_000
  width: 40_000         # a sample finds plenty of failures at first,
  final_width: 2_500_000  # but the last few lie deep, in plies of two million positions
  tolerance: 5e-4       # wider than the audit's, so that near-ties are safe too
  solver_nodes: 100_000
  lines: 4000
  memory: 4000
  rewind: 3
  variation: 0.5
  swap: 0.25
  fallback: perfect

eval:
  every: 4_000_000
  against: [random, minimax:depth=4]
  audit_when: always
  audit_positions: 100_000_000
  count_failures: false
