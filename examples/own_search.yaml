# The learner of own_search.py. docs/extending.md explains it.
game: 9x9k5
steps: 30_000
parallel_games: 32
learner:
  name: py:own_search:Searcher
openings: {share: 0.97, plies: 7}
eval:
  every: 10_000
  early: false
  against: [minimax:easy, minimax:medium]
  games: 50
  opening_moves: 4
