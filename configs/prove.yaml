# Solves the rules that it found, and trains until a pass over its whole tree finds no mistake.
# It needs a game that the solver can solve: `inarow train prove game=6x6+gravity`.
# As it stands, it made pretrained:connect4-proven.
game: connect4
seed: 0
steps: 10_000_000       # the budget; a proof ends the run sooner
parallel_games: 128

learner:
  name: prover
  hidden: [32, 32, 32]
  column_hidden: [96, 96, 96]
  optimiser: muon
  learning_rate: 0.007
  weight_decay: 0.03

eval:
  every: 200_000        # and after each pass
  early: false
  against: [random, minimax:depth=4]
  games: 50
  audit_when: unbeaten
  audit_positions: 100_000_000
  count_failures: false
  stop_when_proven: true
