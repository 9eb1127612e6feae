# Tic-tac-toe with the edges joined, so that diagonals wrap round.   0 1 2
#                                                                    3 4 5
#   inarow solve torus.yaml                                          6 7 8
#   inarow train 3x3-qlearning game=torus.yaml --out runs/torus
#   inarow audit runs/torus
rows: 3
columns: 3
patterns: [
  [0, 1, 2], [3, 4, 5], [6, 7, 8],
  [0, 3, 6], [1, 4, 7], [2, 5, 8],
  [0, 4, 8], [1, 5, 6], [2, 3, 7],
  [2, 4, 6], [1, 3, 8], [0, 5, 7],
]
