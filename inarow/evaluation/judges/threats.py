"""Judges a game past the exact solver: by the wins that threats settle, and by play."""

from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inarow.agents.players.minimax import MinimaxPlayer
from inarow.agents.players.protocol import BasePlayer, Player, as_player
from inarow.evaluation.audit.accuracy import AccuracyTest
from inarow.evaluation.audit.attacks import (
    GAMES,
    PROVER_GAMES,
    affordable_games,
    lost_game,
    proving_attacker,
)
from inarow.evaluation.audit.deep_wins import DeepWins
from inarow.evaluation.audit.proof import SeatAudit, ending, result_of
from inarow.evaluation.audit.result import Odds
from inarow.evaluation.judges.judge import Judge
from inarow.evaluation.metrics import ELO, Row
from inarow.evaluation.positions import solve_moves_quickly
from inarow.evaluation.wording import Status
from inarow.game import batch
from inarow.game.arrays import LOSS, NO_MOVE, RESULT_NAMES, SEATS, WIN, Model, Positions, Seat
from inarow.game.playout import play_out
from inarow.inputs.defaults import BUDGET
from inarow.loading.guides import default_guide
from inarow.solver.proofs.solver import ProofSolver
from inarow.solver.solver import UNKNOWN, Solver

_MOST_POSITIONS = 1000  # as each has hundreds of moves to solve
_TRIES_PER_POSITION = 10  # in Gomoku, about one in six is won
_MOST_NODES = 2000  # for a move; more settle little
_OPENING_MOVES = 4
#: Most positions have no proof to find, so one gets a tenth of the solver's budget, or less.
_SHARE_FOR_A_PROOF, _NODES_A_MOVE = 10, 50_000
#: To prove a position, and a move.
_NODES_IN_A_SAMPLE = 2000, 16_000


class ThreatJudge(Judge):
    is_exact = False
    accuracy_name = "Forced wins kept"

    @property
    def values(self) -> dict[Seat, int | None]:
        return dict.fromkeys(SEATS)

    def verdict(
        self, player: Player, seat: Seat, value: int | None, thorough: bool = True, **limits: Any
    ) -> SeatAudit:
        """Never proven. A game that it does not win refutes it where its seat's win is proven."""
        reason, loaded = "No player is proven on a board of more than 64 cells.", as_player(player)
        if not thorough:
            return SeatAudit(None, None, "unknown", reason)
        value = self._proven_value and self._proven_value * (1 if seat == self.start.seat else -1)
        name, prover = RESULT_NAMES[value] if value else None, None
        if self.game.marks_never_hurt:
            nodes = self.max_nodes if value == LOSS else min(self.max_nodes, _NODES_A_MOVE)
            prover = proving_attacker(ProofSolver(self.game, self._guide), nodes)
        games = affordable_games(self.start, loaded, GAMES + PROVER_GAMES * bool(prover))
        line = lost_game(self.start, loaded, seat, limits.get("progress"), games, value, prover)
        result = result_of(self.start, seat, line) if line else None
        shown = ending(result, line) if line else ""
        if value == LOSS:
            reason = f"This seat loses to perfect play anyway. {shown}".strip()
            return SeatAudit(name, name, "vacuous", reason, line, result)
        if not line:
            tried = f"{'won all' if value else 'lost none'} of {games} games"
            opponents = "minimax and a search for proofs" if games > GAMES else "minimax"
            return SeatAudit(name, None, "unknown", f"{reason} It {tried} against {opponents}.")
        worst = result if result == "loss" else None
        if value == WIN:
            reason = f"{shown} This seat is proven to win with perfect play."
            return SeatAudit(name, worst, "refuted", reason, line, result, shortest=False)
        reason += f" {shown} A perfect player might too."
        return SeatAudit(None, worst, "unknown", reason, line, result, shortest=False)

    @cached_property
    def _guide(self) -> Model | None:
        return default_guide(self.game)

    @cached_property
    def _proven_value(self) -> int | None:
        """For the side to move at the start."""
        if not self.game.marks_never_hurt:
            return None
        nodes = max(1, self.max_nodes // _SHARE_FOR_A_PROOF)
        return ProofSolver(self.game, self._guide).settle(self.start, nodes).value

    def odds(self, player: Player, budget: int = BUDGET) -> Odds:
        return dict.fromkeys(SEATS)

    def merit(self, row: Row) -> tuple[float, ...]:
        """The highest rating, and then the latest. The other measures are too weak to tell."""
        return row.get(ELO, 0), row["step"]

    def _varying(
        self, found: SeatAudit, player: BasePlayer, seat: Seat, budget: int, thorough: bool
    ) -> SeatAudit:
        return found

    @cached_property
    def _deep_wins(self) -> DeepWins | None:
        """A file's positions were chosen, and so are worth a longer search than a sample's."""
        if not self.game.marks_never_hurt:
            return None
        share = self.max_nodes // _SHARE_FOR_A_PROOF
        nodes = (share, share) if self._file else _NODES_IN_A_SAMPLE
        return DeepWins(self.game, self._guide, *(min(most, self.max_nodes) for most in nodes))

    def _move_values(self, positions: Positions, status: Status) -> NDArray[np.int8]:
        """By forcing moves. Where those win nothing, a deeper proof may give one winning move."""
        values = solve_moves_quickly(self._quick_solver(), positions, status)
        for index in np.flatnonzero((values == UNKNOWN).any(axis=1) & (values != WIN).all(axis=1)):
            status(f"looking for deeper wins: {index:,} of {len(positions):,} positions tried")
            if (move := self._deep_move(positions[index])) != NO_MOVE:
                values[index, move] = WIN
        return values

    def _test_of(
        self, positions: Positions, values: NDArray[np.int8], file: str | None = None
    ) -> AccuracyTest:
        keeps_win = self._deep_wins.keeps_win if self._deep_wins else None
        return AccuracyTest(
            self.game,
            positions,
            values,
            self._seed,
            file=file,
            by_forcing_moves=True,
            keeps_win=keeps_win,
        )

    def _sampled_test(self, size: int, status: Status) -> AccuracyTest:
        status("playing games, to find positions that threats win")
        won = self._won_positions(min(size, _MOST_POSITIONS))
        return self._test_of(won, self._move_values(won, status))

    def _won_positions(self, size: int) -> Positions:
        """Up to `size` positions that threats win, from games of a shallow minimax."""
        game, rng = self.game, np.random.default_rng(self._seed)
        starts, _ = batch.random_openings(game, np.full(1 + size // 2, _OPENING_MOVES), rng)
        sides, player = np.zeros((len(starts), 2), np.int64), MinimaxPlayer(game, depth=2)
        positions, _ = batch.replay(starts, play_out(game, starts, [player.act], sides, rng).lines)
        positions = rng.permutation(np.unique(positions, axis=0))[: _TRIES_PER_POSITION * size]
        won = (
            index
            for index, value in enumerate(self._quick_solver().values(positions))
            if value == WIN or (value == UNKNOWN and self._deep_move(positions[index]) != NO_MOVE)
        )
        return positions[np.fromiter(islice(won, size), np.int64)]

    def _deep_move(self, position: Positions) -> int:
        return self._deep_wins.winning_move(position) if self._deep_wins else NO_MOVE

    def _quick_solver(self) -> Solver:
        return Solver(self.game, max_nodes=min(self.max_nodes, _MOST_NODES))
