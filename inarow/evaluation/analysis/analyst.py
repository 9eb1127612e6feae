"""What a position is worth, and how play should go on: for certain, or as a player sees it."""

import math
from typing import NamedTuple

import numpy as np

from inarow.agents.players.protocol import Assessment, BasePlayer
from inarow.errors import check_range
from inarow.game import batch
from inarow.game.arrays import LOSS
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.loading.guides import default_guide
from inarow.solver.engine import BRISK_TIMING, NO_TIMING, Engine
from inarow.solver.limits import UNLIMITED_NODES
from inarow.solver.proofs.solver import NODES_BEFORE_A_PROOF, ProofSolver, is_solved_by_threats
from inarow.solver.solution import BudgetedSearch

#: For a position: a few seconds of the exact search, and less than one of a proof, as most
#: positions of a large board have none.
EXACT_NODES, PROOF_NODES = 5_000_000, 1_000_000
_ESTIMATED_PLIES = 5
#: The player's other moves that are tried, once one is proven to lose.
_DEFENCES = 3


class Outlook(NamedTuple):
    value: float | None  #: for the side to move, from -1 to 1; None if nobody has an estimate
    line: tuple[int, ...]
    certain: bool

    def through(self, move: int) -> "Outlook":
        """As the side saw it that made `move` to get here."""
        value = self.value and -self.value
        return Outlook(value, (move, *self.line), self.certain)

    @property
    def is_proven_loss(self) -> bool:
        return self.certain and self.value == LOSS


class Analyst:
    """Asks the solver or a proof by threats, and then `player`. It remembers their answers."""

    def __init__(self, game: Game, player: BasePlayer, max_nodes: int | None = None) -> None:
        self._engine, self._player = Engine(game), player
        if max_nodes is None:
            max_nodes = EXACT_NODES if self._engine.is_exact else PROOF_NODES
        check_range("The node budget", max_nodes, 1, UNLIMITED_NODES)
        self._max_nodes = int(max_nodes)
        by_threats = is_solved_by_threats(game)
        self._proofs = ProofSolver(game, default_guide(game)) if by_threats else None
        self._outlooks: dict[Board, Outlook] = {}
        self._assessments: dict[Board, Assessment] = {}

    def outlook(self, board: Board) -> Outlook:
        if board not in self._outlooks:
            found = self._solved(board) or self._proven(board) or self._estimated(board)
            self._outlooks[board] = found
        return self._outlooks[board]

    def defence(self, board: Board, losing: int) -> Outlook | None:
        """The first of the player's few favourites that is not `losing`, nor proven to lose."""
        (policy,) = self._assess(board).policies.astype(float)
        liked = [move for move in np.argsort(-policy).tolist() if policy[move] and move != losing]
        for move in liked[:_DEFENCES]:
            if not (found := self.outlook(board.play(move)).through(move)).is_proven_loss:
                return found
        return None

    def _solved(self, board: Board) -> Outlook | None:
        if board.finished:
            return Outlook(board.result(board.seat), (), certain=True)
        if (score := self._search().score(board)) is None:
            return None
        line = self._search().line(board, BRISK_TIMING) or self._search().line(board, NO_TIMING)
        return Outlook(int(np.sign(score)), line, certain=True) if line else None

    def _search(self) -> BudgetedSearch:
        engine = self._engine
        nodes = min(self._max_nodes, NODES_BEFORE_A_PROOF) if self._proofs else self._max_nodes
        return BudgetedSearch(engine, engine.nodes + nodes, engine.game.cells)

    def _proven(self, board: Board) -> Outlook | None:
        if not self._proofs:
            return None
        value, line, _ = self._proofs.settle(board, self._max_nodes)
        if value is None:
            return None
        # A book names no move for the loser, to whom all are equal.
        return Outlook(value, line or (self._assess(board).moves.item(),), certain=True)

    def _estimated(self, board: Board) -> Outlook:
        """The player plays both sides. A search values no forced move, but it values the next."""
        line, values, later = list[int](), [], board
        while not later.finished and len(line) < _ESTIMATED_PLIES:
            moves, _, estimates = self._assess(later)
            values.append(estimates.item() * (-1) ** len(line))
            line.append(moves.item())
            later = later.play(line[-1])
        known = (min(max(value, -1.0), 1.0) for value in values if not math.isnan(value))
        return Outlook(next(known, None), tuple(line), certain=False)

    def _assess(self, board: Board) -> Assessment:
        if board not in self._assessments:
            found = self._player.assess(*board.observe(), np.random.default_rng(0))
            batch.legal_actions(board.game, board.positions, found.moves)
            self._assessments[board] = found
        return self._assessments[board]
