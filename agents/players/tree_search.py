"""Monte Carlo tree search for a batch of positions, by PUCT or by plain UCT.

Each simulation descends every tree to one new leaf, so that the network sees all leaves at once.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.agents.players.protocol import Model, ScoringPlayer, by_cell_or_column
from inarow.errors import InputError
from inarow.game import batch
from inarow.game.arrays import ONGOING, Masks, Observations, Positions, Scores
from inarow.game.definition import Game
from inarow.game.encoding import positions_of
from inarow.game.rules import Rules, legal_moves, move_result
from inarow.kernels.bits import lowest_cell, without_lowest
from inarow.kernels.jit import kernel, no_alloc_kernel

MAX_SIMULATIONS = 10_000

_MAX_EDGES_AT_ONCE = 20_000_000
_UNTRIED = 1000.0  # above any upper confidence bound


class _Trees(NamedTuple):
    """Node 0 is each tree's root, and simulation `s` may add node `s`."""

    positions: NDArray[np.int64]  # (trees, nodes, 2)
    parents: NDArray[np.int16]  # (trees, nodes, 2): the parent node, and the move from it
    children: NDArray[np.int16]  # (trees, nodes, cells): 0 where there is none yet
    priors: NDArray[np.float32]  # (trees, nodes, cells)
    visits: NDArray[np.float32]  # (trees, nodes, cells)
    totals: NDArray[np.float32]  # (trees, nodes, cells): summed values, for the move's maker


class SearchPlayer(ScoringPlayer):
    """`search:N:RUN`: the most visited move, with no noise. The priors break ties."""

    score_kind = "logit"

    def __init__(self, game: Game, model: Model, exploration: float, simulations: int) -> None:
        check_simulations(simulations)
        self._game, self._model, self._effort = game, model, (simulations, exploration)

    @by_cell_or_column
    def scores(self, observations: Observations, masks: Masks) -> Scores:
        priors, _ = self._model(observations, masks)
        visits = search(self._game, positions_of(observations), priors, self._model, *self._effort)
        return np.log(visits + priors + 1e-30)


def search(
    game: Game,
    roots: Positions,
    root_priors: Scores,
    model: Model,
    simulations: int,
    exploration: float,
    uct: bool = False,
) -> Scores:
    """(n, cells): how many of the simulations went through each move of each root.

    With `uct`, the priors only set the order in which moves are first tried.
    """
    visits = np.empty(root_priors.shape, np.float32)
    size = _MAX_EDGES_AT_ONCE // ((simulations + 1) * game.cells)
    for start in range(0, len(roots), size):
        part = slice(start, start + size)
        trees = _plant(roots[part], root_priors[part], simulations + 1)
        for node in range(1, simulations + 1):
            grown = _descend(game.rules, trees, node, exploration, uct)
            if len(grown):
                leaves = batch.observe(game, trees.positions[grown, node])
                trees.priors[grown, node], values = model(*leaves)
                _back_up_leaves(trees, grown, node, values)
        visits[part] = trees.visits[:, 0]
    return visits


def check_simulations(simulations: int) -> None:
    if not 1 <= simulations <= MAX_SIMULATIONS:
        raise InputError(f"A search takes from 1 to {MAX_SIMULATIONS:,} simulations.")


def _plant(roots: Positions, priors: Scores, nodes: int) -> _Trees:
    pairs, edges = (len(roots), nodes, 2), (len(roots), nodes, priors.shape[1])
    trees = _Trees(
        positions=np.zeros(pairs, np.int64),
        parents=np.zeros(pairs, np.int16),
        children=np.zeros(edges, np.int16),
        priors=np.zeros(edges, np.float32),
        visits=np.zeros(edges, np.float32),
        totals=np.zeros(edges, np.float32),
    )
    trees.positions[:, 0], trees.priors[:, 0] = roots, priors
    return trees


@kernel
def _descend(
    rules: Rules, trees: _Trees, new_node: int, exploration: float, uct: bool
) -> NDArray[np.int64]:
    """Add `new_node` to each tree, and list those trees. One that ends a game backs that up."""
    grown = np.zeros(len(trees.positions), np.bool_)
    for tree in range(len(grown)):
        node, move = 0, _most_promising(rules, trees, tree, 0, exploration, uct)
        while trees.children[tree, node, move]:
            node = trees.children[tree, node, move]
            move = _most_promising(rules, trees, tree, node, exploration, uct)
        own, other = trees.positions[tree, node, 0], trees.positions[tree, node, 1]
        result = move_result(rules, own, other, move)
        if result != ONGOING:
            _back_up(trees, tree, node, move, float(result))
            continue
        grown[tree] = True
        trees.children[tree, node, move] = new_node
        trees.parents[tree, new_node, 0], trees.parents[tree, new_node, 1] = node, move
        trees.positions[tree, new_node, 0] = other
        trees.positions[tree, new_node, 1] = own | 1 << move
    return np.flatnonzero(grown)


@no_alloc_kernel
def _most_promising(
    rules: Rules, trees: _Trees, tree: int, node: int, exploration: float, uct: bool
) -> int:
    visits, totals = trees.visits[tree, node], trees.totals[tree, node]
    bonus = exploration * np.sqrt(np.log(max(visits.sum(), 1)) if uct else 1 + visits.sum())
    moves = legal_moves(rules, trees.positions[tree, node, 0] | trees.positions[tree, node, 1])
    best_move, best = lowest_cell(moves), -np.inf
    while moves != 0:
        move, moves = lowest_cell(moves), without_lowest(moves)
        mean = totals[move] / max(visits[move], 1)
        prior = trees.priors[tree, node, move]
        if not uct:
            promise = mean + bonus * prior / (1 + visits[move])
        else:
            promise = mean + bonus / np.sqrt(visits[move]) if visits[move] else _UNTRIED + prior
        if promise > best:
            best_move, best = move, promise
    return best_move


@no_alloc_kernel
def _back_up_leaves(
    trees: _Trees, grown: NDArray[np.int64], leaf: int, values: NDArray[np.float32]
) -> None:
    for index, tree in enumerate(grown):
        node, move = trees.parents[tree, leaf, 0], trees.parents[tree, leaf, 1]
        _back_up(trees, tree, int(node), int(move), -float(values[index]))


@no_alloc_kernel
def _back_up(trees: _Trees, tree: int, node: int, move: int, value: float) -> None:
    """Credit `value` to the maker of `move`, and so on up to the root, flipping it each ply."""
    while True:
        trees.visits[tree, node, move] += 1
        trees.totals[tree, node, move] += value
        if node == 0:
            return
        node, move, value = trees.parents[tree, node, 0], trees.parents[tree, node, 1], -value
