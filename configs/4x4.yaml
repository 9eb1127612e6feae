# A network with no knowledge at all, not even symmetry. docs/training.md explains every key.
game: 4x4
seed: 0
steps: 8_000_000
parallel_games: 1024

learner:
  name: dqn
  device: cpu
  hidden: [128, 128]
  optimiser: muon
  batch_size: 1024
  learning_rate: 0.01
  final_learning_rate: 1e-5
  decay_power: 3        # a long tail of small steps, in which the last failing lines go
  weight_decay: 0.05
  average_over: 10
  temperature: 0.2
  epsilon: 0.1
  final_epsilon: 0.05

opponents:
  self: 2
  exploiter: 1

openings:               # random first moves, so that it also learns positions off its own lines
  share: 0.8
  plies: 10

exploiter:
  every: 100_000
  width: 10_000
  final_width: 500_000  # by the end it searches the whole tree
  tolerance: 0.001      # wider than the audit's, so that near-ties are safe too
  memory: 2000
  rewind: 8

eval:
  every: 1_000_000
  against: [random, perfect]
  audit_when: always
  audit_positions: 10_000_000
