"""Judges a game that the exact solver takes: by proofs, exact odds and every move's value."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inarow.agents.players.protocol import BasePlayer, Player, as_player
from inarow.evaluation.audit.accuracy import AccuracyTest
from inarow.evaluation.audit.ledger import ration
from inarow.evaluation.audit.odds import policy_tree
from inarow.evaluation.audit.proof import SeatAudit, audit_seat
from inarow.evaluation.audit.result import Odds
from inarow.evaluation.audit.samplers import by_best_response, by_playing
from inarow.evaluation.judges.judge import Judge
from inarow.evaluation.metrics import Row, mean_rate
from inarow.evaluation.positions import all_positions, sample_nodes, sampled_positions, solve_moves
from inarow.evaluation.wording import Status
from inarow.game.arrays import LOSS, SEATS, Positions, Seat
from inarow.inputs.defaults import BUDGET
from inarow.solver.solver import UNKNOWN

_ODDS_BUDGET = 500_000
_BEST_RESPONSE_BUDGET = 5_000_000  # all of 4x4


class ExactJudge(Judge):
    is_exact = True
    accuracy_name = "Accuracy"

    @cached_property
    def values(self) -> dict[Seat, int | None]:
        value = int(self.solver.values(self.start.positions)[0])
        signs = {seat: 1 if seat == self.start.seat else -1 for seat in SEATS}
        return {seat: None if value == UNKNOWN else sign * value for seat, sign in signs.items()}

    def verdict(
        self, player: Player, seat: Seat, value: int | None, thorough: bool = True, **limits: Any
    ) -> SeatAudit:
        return audit_seat(self.game, player, seat, value, start=self.start, **limits)

    def odds(self, player: Player, budget: int = BUDGET) -> Odds:
        loaded, most = as_player(player), min(budget, _ODDS_BUDGET)
        ration(loaded, "the odds against random", 1)
        trees = ((seat, policy_tree(self.start, loaded, seat, most)) for seat in SEATS)
        return {seat: tree.against_random() if tree else None for seat, tree in trees}

    def merit(self, row: Row) -> tuple[float, ...]:
        """Most seats proven, then the best accuracy, the best match results, and the latest.

        The ways to fail are no guide: there are more of them as a weak player lasts longer.
        """
        return (
            sum(row.get(f"audit/{seat}/proven", 0) for seat in SEATS),
            row.get("accuracy/overall", 0),
            mean_rate(row, "win") - mean_rate(row, "loss"),
            row["step"],
        )

    def _varying(
        self, found: SeatAudit, player: BasePlayer, seat: Seat, budget: int, thorough: bool
    ) -> SeatAudit:
        value = self.values[seat]
        if value == LOSS:
            return found
        if value is not None and not player.deterministic:
            ration(player, f"the best response as {seat}", self._share(seat) / 2)
            most = min(budget, _BEST_RESPONSE_BUDGET if thorough else _ODDS_BUDGET // 10)
            if exact := by_best_response(self.start, player, seat, value, most):
                return self._with_mistakes(exact, seat)
        if thorough:
            ration(player, f"games as {seat}", self._share(seat))
            found = by_playing(found, self.start, player, seat, value, self._seed)
        return self._with_mistakes(found, seat)

    def _move_values(self, positions: Positions, status: Status) -> NDArray[np.int8]:
        nodes = self.max_nodes * len(positions) * self.game.cells  # so only a move's budget limits
        return solve_moves(self.game, positions, self.max_nodes, nodes, status)

    def _sampled_test(self, size: int, status: Status) -> AccuracyTest:
        """All positions if there are at most `size`, and otherwise as many from each ply."""
        game = self.game
        whole = positions = all_positions(game, size)
        if positions is None:
            width = max(1, size // game.cells)
            positions = sampled_positions(game, width, np.random.default_rng(self._seed))
        most_moves = game.columns if game.gravity else game.cells
        move_nodes = max(1, self.max_nodes // most_moves)  # a position's moves share its budget
        nodes = sample_nodes(size, self.max_nodes)
        values = solve_moves(game, positions, move_nodes, nodes, status)
        return AccuracyTest(game, positions, values, self._seed, whole=whole is not None)
