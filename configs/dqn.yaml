# A baseline for any game: deep Q-learning by self-play. `inarow train dqn game=6x6`.
# docs/results.md says how it was tuned, and docs/training.md explains every key.
game: connect4
seed: 0
steps: 16_500_000       # moves played, by both sides
parallel_games: 256     # games in each round

learner:
  name: dqn
  hidden: [128, 128, 128]
  optimiser: muon
  batch_size: 512
  learning_rate: 0.005  # falls to 0 over the run
  weight_decay: 0.03
  average_over: 10
  discount: 0.97
  trace: 0.9
  margin: 0.1
  temperature: 0.07
  epsilon: 0.05
  final_epsilon: 0.02

openings: {share: 0.8, plies: 8}

eval:
  every: 500_000
  against: [minimax:easy, minimax:medium]
  games: 50
  opening_moves: 4

# On a board of more than 64 cells, these take the place of those above.
large_boards:
  steps: 1_400_000
  parallel_games: 64
  learner:
    name: dqn
    network: conv
    hidden: [16, 16, 16, 16]
    optimiser: muon
    batch_size: 256
    learning_rate: 0.02
    weight_decay: 0.03
    average_over: 10
    discount: 0.97
    trace: 0.6
    margin: 0.1
    temperature: 0.03
    epsilon: 0.05
    final_epsilon: 0.02
  openings: {share: 0.8, plies: 20}
