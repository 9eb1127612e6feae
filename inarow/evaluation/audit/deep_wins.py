"""For accuracy on a large board: the wins, and the winning moves, that need a proof by threats."""

from inarow.game.arrays import NO_MOVE, Model, Positions
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.solver.proofs.search import Attempt, ProofSearch

#: A proof gets this share of its nodes first, and the rest only with less doubt than this.
#: On Gomoku and 9x9k5, those with more took most of the time, for 1% of the proofs.
_FIRST_SHARE, _MOST_DOUBT = 1 / 16, 0.2
_NODES_PER_MB = 100_000


class DeepWins:
    """Each proof starts afresh, so that no answer depends on what was asked before."""

    def __init__(
        self, game: Game, guide: Model | None, position_nodes: int, move_nodes: int
    ) -> None:
        self._game, self._guide = game, guide
        self._position_nodes, self._move_nodes = position_nodes, move_nodes
        self._winning_moves: dict[bytes, int] = {}
        self._kept: dict[tuple[bytes, int], bool] = {}

    def winning_move(self, position: Positions) -> int:
        """NO_MOVE if none is proven."""
        if (key := position.tobytes()) not in self._winning_moves:
            attempt = self._prove(position, True, self._position_nodes)
            self._winning_moves[key] = attempt.move if attempt.is_proven else NO_MOVE
        return self._winning_moves[key]

    def keeps_win(self, position: Positions, move: int) -> bool:
        """Whether that is proven, of a move that does not end the game."""
        if (key := (position.tobytes(), move)) not in self._kept:
            after = Board.at(self._game, position).play(move).positions[0]
            self._kept[key] = self._prove(after, False, self._move_nodes).is_proven
        return self._kept[key]

    def _prove(self, position: Positions, mover_wins: bool, nodes: int) -> Attempt:
        search = ProofSearch(self._game, self._guide, 1 + nodes / _NODES_PER_MB)
        attempt = search.prove(position, mover_wins, int(_FIRST_SHARE * nodes))
        if attempt.is_proven or attempt.has_failed or attempt.doubt >= _MOST_DOUBT:
            return attempt
        return search.prove(position, mover_wins, nodes - search.nodes)
