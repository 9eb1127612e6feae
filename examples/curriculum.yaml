# From weak opponents to strong ones: inarow train curriculum.yaml
game: 3x3
steps: 300_000
learner:
  name: dqn
  learning_rate: 0.03
opponents:
  random: [2, 0]        # a weight at the start of the run, and one at its end
  minimax:depth=2: [0, 1]
  self: 1
openings: {share: 0.5, plies: 4}
eval: {every: 30_000, opening_moves: 1}
