# `auto` with a wider network and far larger budgets, for proofs that take hours.
game: connect4
seed: 0
steps: 10_000_000       # the budget; a proof ends the run sooner
parallel_games: 128

learner:
  name: prover
  hidden: [32, 32, 32]
  column_hidden: [96, 96, 96]
  optimiser: muon
  batch_size: 512       # two shards, so that two threads share a gradient
  learning_rate: 0.01
  weight_decay: 0.03
  samples: 0            # it learns its tree alone, and no values

eval:
  every: 200_000        # and after each pass
  early: false
  against: [random, minimax:depth=4]
  games: 50
  audit_when: unbeaten
  audit_positions: 100_000_000
  count_failures: false
  stop_when_proven: true
