# The experiment of docs/tutorial.md: an own network, and a curriculum of opponents.
game: 3x3
steps: 400_000

learner:
  name: dqn
  network: py:own_network:Net
  learning_rate: 0.005
  average_over: 10

opponents:              # a pair of weights moves in a line over the run
  random: [2, 0]
  minimax:depth=2: [0, 1]
  self: 1

exploiter: {every: 5000, tolerance: 0.02}   # for the trials that add it to the mix
openings: {share: 0.5, plies: 4}

eval:
  every: 25_000
  against: [random, minimax:depth=2]
  opening_moves: 2      # so that two deterministic players do not repeat one game
