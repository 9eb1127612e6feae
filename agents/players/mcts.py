"""`mcts:N`: UCT (Kocsis and Szepesvári, 2006) with random playouts, and no other knowledge."""

import math

import numpy as np
from numpy.typing import NDArray

from inarow.agents.players.protocol import Assessment, by_cell_or_column
from inarow.agents.players.timed import TimedPlayer
from inarow.agents.search.model import Guide
from inarow.agents.search.policies import check_simulations, uct_search
from inarow.game.arrays import ONGOING, Actions, Masks, Observations, Positions, Scores
from inarow.game.definition import Game
from inarow.game.encoding import positions_of
from inarow.game.moves import best_moves
from inarow.game.position import make_move, random_move, result_of
from inarow.game.rules import Rules
from inarow.kernels.jit import kernel

_EXPLORATION = math.sqrt(2)


class MctsPlayer(TimedPlayer):
    """Plays the most visited move after `simulations` playouts; ties fall at random."""

    is_thread_safe = True

    def __init__(self, game: Game, simulations: int, seed: int | None = None) -> None:
        check_simulations(simulations)
        self._game, self._simulations, self._rng = game, simulations, np.random.default_rng(seed)

    @by_cell_or_column
    def act(
        self, observations: Observations, masks: Masks, rng: np.random.Generator | None = None
    ) -> Actions:
        return self.assess(observations, masks, rng or self._rng).moves

    def assess(
        self, observations: Observations, masks: Masks, rng: np.random.Generator
    ) -> Assessment:
        game, draw = self._game, rng.random

        def playouts(leaves: Observations, legal: Masks) -> tuple[Scores, NDArray[np.float32]]:
            order, moves = draw((2, *legal.shape), np.float32)
            return order, _random_results(game.compiled, positions_of(leaves), moves)

        guide, go_on = Guide(playouts, _EXPLORATION), self._start_clock(len(masks))
        found = uct_search(
            game, guide, observations, masks, simulations=self._simulations, go_on=go_on
        )
        moves = best_moves(np.add(found.visits, draw(masks.shape, np.float32) / 2), masks)
        return Assessment(moves, found.policies, found.values)


@kernel
def _random_results(rules: Rules, positions: Positions, draws: Scores) -> NDArray[np.float32]:
    """How a random game from each position ends, for the side to move. They are played in place."""
    results = np.empty(len(positions), np.float32)
    for index in range(len(positions)):
        position, result, ply = positions[index], ONGOING, 0
        while result == ONGOING:
            cell = random_move(rules, position, draws[index, ply])
            result, ply = result_of(rules, position, cell), ply + 1
            make_move(position, cell, position)
        results[index] = result if ply % 2 else -result
    return results
