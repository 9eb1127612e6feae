# Masked PPO, with one network in both seats. docs/training.md explains every key.
game: 3x3
seed: 0
steps: 400_000          # moves played, by both sides
parallel_games: 256     # games in each round

learner:
  name: ppo
  hidden: [128]
  batch_size: 512
  learning_rate: 0.03   # falls to 0 over the run
  entropy: 0.2          # high, so that a move it has ruled out by mistake is still tried
  final_entropy: 0.1

opponents:
  self: 1
  exploiter: 1          # finds the lines that beat the learner, and plays them

openings:               # random first moves, so that it also learns positions off its own lines
  share: 0.5
  plies: 4

exploiter:
  every: 5000
  width: 300
  memory: 200

eval:
  every: 20_000
  against: [random, perfect]
