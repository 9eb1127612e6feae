# A baseline for any game that does know the rules, and is labelled `simulator`.
# `inarow train alphazero game=6x6`. Its checkpoint plays without search, or as search:64:RUN.
# docs/results.md says how it was tuned, and docs/training.md explains every key.
game: connect4
seed: 0
steps: 1_300_000        # moves played, by both sides; the search's moves do not count
parallel_games: 256     # games in each round

learner:
  name: alphazero
  hidden: [128, 128, 128]
  optimiser: muon
  batch_size: 256
  learning_rate: 0.015  # falls to 0 over the run
  weight_decay: 0.03
  average_over: 10
  epochs: 4
  simulations: 16       # for each move
  concentration: 0.5

openings: {share: 0.8, plies: 14}

eval:
  every: 50_000
  against: [minimax:easy, minimax:medium]
  games: 50
  opening_moves: 4

# On a board of more than 64 cells, these take the place of those above.
large_boards:
  steps: 165_000
  parallel_games: 32
  learner:
    name: alphazero
    network: conv
    hidden: [16, 16, 16, 16]
    optimiser: muon
    batch_size: 64
    learning_rate: 0.015
    weight_decay: 0.03
    average_over: 10
    epochs: 3
    simulations: 16
    concentration: 0.1
  openings: {share: 0.8, plies: 8}
