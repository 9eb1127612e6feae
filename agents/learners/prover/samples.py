"""Solved positions from random games. They teach values, and play that lies off the tree."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.agents.expert.expert import Expert
from inarow.game.arrays import ONGOING, Bitboards, Positions, Scores
from inarow.game.encoding import bitboards_of
from inarow.game.moves import random_cells
from inarow.game.position import legal_bitboards
from inarow.game.rules import Rules
from inarow.game.tree.children import children_of

_GAMES_AT_ONCE, _MOST_GAMES, _TREE_POSITIONS_PER_GAME = 200, 50_000, 6
_LEAST_NODES, _NODES_PER_TREE_POSITION = 3_000_000, 10  # for all the samples together
_NODES = 1000  # for one
_DISCOUNT = 0.95
#: The losses that samples begin with: a win at once or a choice that cannot matter, and any other.
_EASY, _HARD = 0.001, 0.3


class Samples(NamedTuple):
    positions: Positions
    legal: Bitboards
    values: Scores  #: (n, cells): as `Expert.move_values` gives them. The best result is known.
    losses: NDArray[np.float32]  #: when it was last trained on

    def select(self, chosen: Any) -> "Samples":
        return Samples._make(array[chosen] for array in self)


def solved_samples(expert: Expert, tree_size: int, rng: np.random.Generator) -> Samples:
    """As many as suit a tree of so many positions, in number and in the cost of solving them."""
    node_limit = expert.nodes + _LEAST_NODES + _NODES_PER_TREE_POSITION * tree_size
    parts = []
    for _ in range(0, min(1 + tree_size // _TREE_POSITIONS_PER_GAME, _MOST_GAMES), _GAMES_AT_ONCE):
        if expert.nodes < node_limit:
            parts.append(_solved_in_games(expert, _GAMES_AT_ONCE, rng))
    return Samples._make(map(np.concatenate, zip(*parts, strict=True)))


def _solved_in_games(expert: Expert, games: int, rng: np.random.Generator) -> Samples:
    """The positions of so many random games that a short search solves."""
    rules = expert.rules
    positions, ends = _random_games(rules.compiled, games, rng)
    values = expert.move_values(positions, ends, _NODES, _DISCOUNT)
    legal = legal_bitboards(rules.compiled, positions)
    known = ~np.isnan(values)
    best = values.max(axis=1, where=known, initial=-1)
    worst = values.min(axis=1, where=known, initial=1)
    is_easy = (best == 1) | (np.sign(best) == np.sign(worst))
    samples = Samples(positions, legal, values, np.where(is_easy, _EASY, _HARD).astype(np.float32))
    return samples.select((best > 0) | (bitboards_of(known.view(np.int8)) == legal))


def _random_games(
    rules: Rules, count: int, rng: np.random.Generator
) -> tuple[Positions, NDArray[np.int64]]:
    """Their unfinished positions, one game after another, and where each game ends."""
    positions, games = [np.zeros((count, 2), np.int64)], [np.arange(count)]
    while len(games[-1]):
        moves = 1 << random_cells(legal_bitboards(rules, positions[-1]), rng)
        children, results, _ = children_of(rules, positions[-1], moves[:, None], 0)
        positions.append(children[results == ONGOING])
        games.append(games[-1][results == ONGOING])
    numbers = np.concatenate(games)
    return np.concatenate(positions)[numbers.argsort(kind="stable")], np.bincount(numbers).cumsum()
