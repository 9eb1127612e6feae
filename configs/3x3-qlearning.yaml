game: 3x3
steps: 1e6
parallel_games: 1024
learner:
  name: qlearning
