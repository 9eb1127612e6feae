"""Judges a game past the exact solver: by the wins that forcing moves settle, and by play."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from inarow.agents.players.minimax import MinimaxPlayer
from inarow.agents.players.protocol import BasePlayer, Player, as_player
from inarow.evaluation.audit.accuracy import AccuracyTest
from inarow.evaluation.audit.attacks import GAMES, affordable_games, lost_game
from inarow.evaluation.audit.proof import SeatAudit, ending
from inarow.evaluation.audit.result import Odds
from inarow.evaluation.judges.judge import Judge
from inarow.evaluation.metrics import ELO, Row
from inarow.evaluation.positions import solve_moves_quickly
from inarow.evaluation.wording import Status
from inarow.game import batch
from inarow.game.arrays import SEATS, WIN, Positions, Seat
from inarow.game.playout import play_out
from inarow.inputs.defaults import BUDGET
from inarow.solver.solver import Solver

_MOST_POSITIONS = 1000  # as each has hundreds of moves to solve
_MOST_NODES = 2000  # for a move; more settle little
_OPENING_MOVES = 4


class ThreatJudge(Judge):
    is_exact = False
    accuracy_name = "Forced wins kept"

    @property
    def values(self) -> dict[Seat, int | None]:
        return dict.fromkeys(SEATS)

    def verdict(
        self, player: Player, seat: Seat, value: int | None, thorough: bool = True, **limits: Any
    ) -> SeatAudit:
        """Always unknown, but with a game that it loses to minimax, if there is one."""
        reason, loaded = "Nothing is proven on a board of more than 64 cells.", as_player(player)
        if not thorough:
            return SeatAudit(None, None, "unknown", reason)
        games = affordable_games(self.start, loaded, GAMES)
        if line := lost_game(self.start, loaded, seat, limits.get("progress"), games):
            reason += f" {ending('loss', line)} A perfect player might too."
            return SeatAudit(None, "loss", "unknown", reason, line, "loss", shortest=False)
        reason += f" It lost none of {games} games to minimax."
        return SeatAudit(None, None, "unknown", reason)

    def odds(self, player: Player, budget: int = BUDGET) -> Odds:
        return dict.fromkeys(SEATS)

    def merit(self, row: Row) -> tuple[float, ...]:
        """The highest rating, and then the latest. The other measures are too weak to tell."""
        return row.get(ELO, 0), row["step"]

    def _varying(
        self, found: SeatAudit, player: BasePlayer, seat: Seat, budget: int, thorough: bool
    ) -> SeatAudit:
        return found

    def _move_values(self, positions: Positions, status: Status) -> NDArray[np.int8]:
        return solve_moves_quickly(self._quick_solver(), positions, status)

    def _sampled_test(self, size: int, status: Status) -> AccuracyTest:
        status("playing games, to find positions that forcing moves win")
        won = self._won_positions(min(size, _MOST_POSITIONS))
        values = self._move_values(won, status)
        return AccuracyTest(self.game, won, values, self._seed, by_forcing_moves=True)

    def _won_positions(self, size: int) -> Positions:
        """Up to `size` positions that forcing moves win, from games of a shallow minimax."""
        game, rng = self.game, np.random.default_rng(self._seed)
        starts, _ = batch.random_openings(game, np.full(1 + size // 2, _OPENING_MOVES), rng)
        sides, player = np.zeros((len(starts), 2), np.int64), MinimaxPlayer(game, depth=2)
        positions, _ = batch.replay(starts, play_out(game, starts, [player.act], sides, rng).lines)
        values = self._quick_solver().values(positions)
        return rng.permutation(np.unique(positions[values == WIN], axis=0))[:size]

    def _quick_solver(self) -> Solver:
        return Solver(self.game, max_nodes=min(self.max_nodes, _MOST_NODES))
