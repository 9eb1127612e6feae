game: 3x3
steps: 400_000
learner:
  name: dqn
  network: py:own_network:Net
  learning_rate: 0.005
  average_over: 10
opponents: {self: 1, exploiter: 1}
exploiter: {every: 5000, tolerance: 0.02}
eval: {every: 25_000, stop_when_proven: true}
