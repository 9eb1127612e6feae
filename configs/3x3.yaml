game: 3x3
seed: 0
steps: 400_000
parallel_games: 256
learner:
  name: dqn
  hidden: [64, 64]
  learning_rate: 1e-2
  temperature: 0.2
  average_over: 10
  trace: 0.6
opponents: {self: 2, "minimax:depth=2": 1, exploiter: 2}
exploiter: {every: 5000, memory: 200}
openings: {share: 0.5, plies: 4}
eval:
  every: 20_000
  against: [random, perfect]
