# One recipe for any game: `inarow train auto game=6x6`. docs/auto.md explains it.
game: 3x3
seed: 0
steps: 2_000_000        # the budget; a proof ends the run sooner
parallel_games: 128

learner:
  name: prover
  hidden: [32, 32, 32]
  column_hidden: [48]
  lookahead: 100_000_000  # past these nodes it gives up the proof, and learns by self-play
  memory_mb: 64
  optimiser: muon
  batch_size: 96
  epochs: 6
  learning_rate: 0.015
  weight_decay: 0.03
  value_weight: 0.3
  simulations: 8        # in that self-play

eval:
  every: 200_000        # and after each pass
  early: false
  against: [random, minimax:depth=2]
  games: 50
  audit_when: unbeaten
  audit_positions: 100_000_000
  count_failures: false
  stop_when_proven: true

# On a board of more than 64 cells no player can be proven, and these take the place of those above.
large_boards:
  steps: 600_000
  parallel_games: 32
  learner:
    name: gumbel
    network: patterns
    nearby: true
    min_marks: 3
    hidden: [32, 32, 32, 32, 32, 32]
    simulations: 16
    exploration: 0.8
    optimiser: muon
    batch_size: 128
    learning_rate: 0.01
    final_learning_rate: 5e-4
    weight_decay: 0.02
    average_over: 8
    final_average_over: 100
  openings:
    share: 0.97
    plies: 7
    candidates: 3
  eval:
    every: 100_000
    against: [minimax:medium]
    games: 50
    opening_moves: 4
    early: false
