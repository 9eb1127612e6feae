# A small network that learns from self-play and minimax. docs/training.md explains every key.
game: 3x3
seed: 0
steps: 800_000          # moves played, by both sides; 3x3 needs far fewer than 3x3+misere
parallel_games: 512     # games in each round

learner:
  name: dqn
  network: mlp          # or conv
  hidden: [128, 128]
  device: auto          # or cpu, or cuda
  learning_rate: 0.03   # falls to 0 over the run
  average_over: 10      # checkpoints average the last few gradient steps
  discount: 0.9         # prefer quick wins
  trace: 0.9            # let a result reach far back through a game,
  margin: 0.1           # as long as both sides played nearly their best
  temperature: 0.07     # vary among moves of about equal value,
  epsilon: 0.1          # and now and then try any move

opponents:              # each game draws one, by weight
  self: 3
  minimax:depth=2: 1
  exploiter: 1          # finds the lines that beat the learner, and plays them

openings:               # random first moves, so that it also learns positions off its own lines
  share: 0.8
  plies: 5

exploiter:
  every: 5000
  width: 300
  memory: 200

eval:
  every: 40_000
  against: [random, perfect]
