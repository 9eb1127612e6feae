"""Reads Connect Four's book: Markus Thill's `bitbully-databases` (MIT), the `connect4` extra.

It has distances at 12 marks. A book of our own would take hours to make for values at 8.
"""

from functools import lru_cache
from importlib.util import find_spec

import numpy as np

from inarow.game.definition import Game
from inarow.game.text.notation import parse_game
from inarow.solver.exact.frontier import NO_FRONTIER, Frontier
from inarow.solver.scores import WON

#: The score is 0 for a tie, and else 100 less the plies to the end, negative if o wins.
_RECORD = np.dtype([("key", ">i4"), ("score", np.int8)])


@lru_cache
def load_frontier(game: Game) -> Frontier:
    """The positions of 12 marks; none for another game, or without the extra."""
    if game != parse_game("connect4") or find_spec("bitbully_databases") is None:
        return NO_FRONTIER
    from bitbully_databases import BitBullyDatabases  # type: ignore[import-untyped]

    records = np.fromfile(BitBullyDatabases.get_database_path("12-ply-dist"), _RECORD)
    scores = records["score"].astype(np.int32)
    scores += np.sign(scores) * (WON - 100)
    return np.stack([records["key"], scores], axis=1, dtype=np.int32)


def missing_book_advice(game: Game) -> str:
    """What to tell a user whose search ran out of nodes; empty unless a book would help."""
    if game != parse_game("connect4") or len(load_frontier(game)) > 0:
        return ""
    return (
        "Connect Four's opening needs the book in inarow's 'connect4' extra. "
        'In a clone of inarow, run: pip install ".[connect4]"'
    )
