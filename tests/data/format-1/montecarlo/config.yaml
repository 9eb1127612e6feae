game: 3x3
seed: 0
threads: 1
steps: 300
parallel_games: 16
symmetry: false
learner: {name: montecarlo, learning_rate: 1.0, discount: 0.95, epsilon: 0.5, 
    final_epsilon: 0.5, memory_mb: 1024}
opponents: {self: 1.0, snapshots: 1.0, exploiter: 1.0, minimax:depth=1: 1.0}
openings: {share: 0.5, plies: 2}
snapshots: {every: 300, keep: 1}
exploiter: {every: 500, width: 50, tolerance: 0.0, lines: 500, memory: 100, 
    solver_nodes: 20, rewind: 64, variation: 0.3, swap: 0.2, fallback: self}
eval:
  every: 700
  against: [random]
  games: 10
  audit_positions: 0
  count_failures: true
  accuracy_positions: 6000
  solver_nodes: 1000000
  stop_when_proven: false
  keep_checkpoints: 1
