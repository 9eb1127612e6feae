"""On a large board, where no walk gets far, the audit looks for a lost game by playing."""

import numpy as np

from inarow.agents.players.minimax import MinimaxPlayer
from inarow.agents.players.minimax_text import LEVELS
from inarow.agents.players.protocol import BasePlayer
from inarow.evaluation.audit.failures import WalkProgress
from inarow.game.arrays import NO_MOVE, WIN, Actions, Masks, Observations, Seat
from inarow.game.board import Board
from inarow.game.moves import nearby_moves
from inarow.game.playout import play_out

#: Each attacker's level, and its games. The quick one goes first.
_ATTACKS = ("medium", 100), ("hard", 20), ("hard", 80)
GAMES = sum(games for _, games in _ATTACKS)
#: An attacker moves at random while there are fewer marks than this, so that its games differ.
_RANDOM_UNTIL = 4


def lost_game(
    start: Board, player: BasePlayer, seat: Seat, progress: WalkProgress | None = None
) -> list[int] | None:
    """The moves from `start` of a game that `player` loses: the shortest of its batch."""
    rng, asked = np.random.default_rng(0), 0

    def attack(observations: Observations, masks: Masks, rng: np.random.Generator) -> Actions:
        nonlocal asked
        asked, marks = asked + len(masks), int(observations[0].sum())
        if progress:
            progress(marks, asked)
        return (nearby_moves if marks < _RANDOM_UNTIL else attacker.act)(observations, masks, rng)

    for level, games in _ATTACKS:
        attacker, first = MinimaxPlayer(start.game, LEVELS[level]), int(start.seat != seat)
        starts, sides = start.positions.repeat(games, 0), np.tile([first, 1 - first], (games, 1))
        lines, results, forfeited = play_out(start.game, starts, [player.act, attack], sides, rng)
        lengths = (lines != NO_MOVE).sum(axis=1)
        attackers_results = np.where((first + lengths) % 2, -results, results)
        if len(lost := np.flatnonzero((attackers_results == WIN) & ~forfeited)):
            shortest = lost[lengths[lost].argmin()]
            return lines[shortest, : lengths[shortest]].tolist()
    return None
