# A baseline for any game: masked PPO, with one network in both seats. `inarow train ppo game=6x6`.
# docs/results.md says how it was tuned, and docs/training.md explains every key.
game: connect4
seed: 0
steps: 11_000_000       # moves played, by both sides
parallel_games: 256     # games in each round

learner:
  name: ppo
  hidden: [128, 128, 128]
  optimiser: muon
  batch_size: 512
  learning_rate: 0.015  # falls to 0 over the run
  weight_decay: 0.03
  average_over: 10
  discount: 0.97
  trace: 0.7
  epochs: 1
  entropy: 0.05
  final_entropy: 0.02

openings: {share: 0.8, plies: 8}

eval:
  every: 500_000
  against: [minimax:easy, minimax:medium]
  games: 50
  opening_moves: 4

# On a board of more than 64 cells, these take the place of those above.
large_boards:
  steps: 870_000
  parallel_games: 32
  learner:
    name: ppo
    network: conv
    hidden: [16, 16, 16, 16]
    optimiser: muon
    batch_size: 96
    learning_rate: 0.01
    weight_decay: 0.03
    average_over: 10
    discount: 0.97
    trace: 0.7
    epochs: 1
    entropy: 0.05
    final_entropy: 0.02
  openings: {share: 0.8, plies: 20}
