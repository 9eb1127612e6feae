game: 3x3
seed: 0
init: null
threads: 1
steps: 300
parallel_games: 48
symmetry: false
learner:
  name: dqn
  network: patterns
  hidden: [8]
  device: auto
  batch_size: 256
  optimiser: muon
  learning_rate: 0.002
  final_learning_rate: 0.0
  decay_power: 1.0
  weight_decay: 0.0
  average_over: 5
  discount: 0.95
  trace: 0.8
  margin: 0.0
  epsilon: 0.2
  final_epsilon: 0.1
  temperature: 0.05
  replays: 0
  replay_memory: 32
  lookahead: 0
  order_weight: 0.1
  action_gap: 0.05
  mistakes: 128
  mistake_memory: 50000
opponents: {self: 1.0, exploiter: 1.0}
openings: {share: 0.5, plies: 2}
snapshots: {every: 300, keep: 1}
exploiter: {every: 500, guided: true, width: 50, final_width: null, tolerance: 0.0, lines: 500, memory: 100, solver_nodes: 0, rewind: 64, variation: 0.3, swap: 0.2, fallback: self}
eval:
  every: 700
  against: [random]
  games: 10
  opening_moves: 0
  audit_when: unbeaten
  audit_positions: 0
  count_failures: true
  accuracy_positions: 6000
  solver_nodes: 20000000
  stop_when_proven: false
  keep_checkpoints: 1
