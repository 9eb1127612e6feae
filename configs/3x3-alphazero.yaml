# The reference that does know the rules: it trains by tree search, and is labelled `simulator`.
# Its checkpoint plays without search, or with it as the player search:64:RUN.
# docs/training.md explains every key.
game: 3x3
seed: 0
steps: 120_000          # moves played, by both sides; the search's moves do not count
parallel_games: 256     # games in each round

learner:
  name: alphazero
  hidden: [128]
  learning_rate: 0.03   # falls to 0 over the run
  simulations: 32       # for each move

opponents:
  self: 1
  exploiter: 1          # finds the lines that beat the bare network, and plays them

openings:               # random first moves, so that it also learns positions off its own lines
  share: 0.5
  plies: 4

exploiter:
  every: 2500
  width: 300
  memory: 200

eval:
  every: 10_000
  against: [random, perfect]
