"""Many games at once, both seats, with no opponent: the board under self-play and matches.

A batch is an int64 array (n, 2) of bitboards, the marks of the side to move and then the other
side's, so NumPy's indexing selects, joins and copies games. On a board of more than 64 cells it is
(n, 2, words).

>>> import inarow
>>> game, positions = inarow.load_game("3x3"), empty_positions(2)
>>> play(game, positions, [0, 4]).tolist() == [ONGOING, ONGOING]
True
>>> observations, masks = observe(game, positions)
>>> masks[1].tolist()
[1, 1, 1, 1, 0, 1, 1, 1, 1]
"""

from inarow.game.arrays import ONGOING
from inarow.game.batch import empty_positions, observe, play, random_openings, restart_finished

__all__ = ["ONGOING", "empty_positions", "observe", "play", "random_openings", "restart_finished"]
