game: 5x5
seed: 0
steps: 45e6
parallel_games: 1024
symmetry: true
learner:
  name: dqn
  device: cpu
  hidden: [256, 256, 256, 256]
  optimiser: muon
  batch_size: 2048
  learning_rate: 0.01
  final_learning_rate: 1e-5
  decay_power: 3
  weight_decay: 0.05
  average_over: 30
  trace: 0.6
  temperature: 0.15
  epsilon: 0.1
  final_epsilon: 0.05
opponents: {self: 1, exploiter: 1}
openings: {share: 0.7, plies: 16}
exploiter: {every: 1.5e6, width: 1e6, tolerance: 2e-4, lines: 4000, memory: 12_000, rewind: 10, variation: 0.5}
eval:
  every: 4.5e6
  against: [random, "minimax:depth=4"]
  audit_positions: 10e6
