"""The solver's search, on the rules that a learner found, run to the end and with no book.

It knows nothing of the real game: where the found rules are wrong, so are its answers. They are
exact, so they do not depend on what its table holds, and a resumed run starts with an empty one.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.agents.rule_finding.found_rules import FoundRules
from inarow.errors import InputError
from inarow.game.arrays import LOSS, ONGOING, TIE, WIN, Bitboards, Positions
from inarow.game.rules import Rules, legal_moves, move_result
from inarow.kernels.bits import count_cells
from inarow.kernels.jit import no_alloc_kernel
from inarow.solver.exact.frontier import NO_FRONTIER, Frontier
from inarow.solver.exact.ordering import first_move, weigh_moves
from inarow.solver.exact.patterns import start_surveys, survey
from inarow.solver.exact.search import negamax
from inarow.solver.exact.state import SearchState, Side, make_states
from inarow.solver.exact.table import Table, make_table
from inarow.solver.limits import TO_THE_END, gave_up
from inarow.solver.scores import WON, for_child

Depths: TypeAlias = NDArray[np.int8]

#: A choice with this many plies to go has a large tree below it, so it is made once and for all.
DEEP = 20


class Advice(NamedTuple):
    legal: Bitboards
    good: Bitboards  #: the quickest wins; only one move if the position is deep or not won
    first: Bitboards  #: the one of them that the solver would try first
    depths: Depths  #: plies to the win, or else to a full board; 1 if the move is forced
    won: NDArray[np.bool_]


class _Search(NamedTuple):
    rules: Rules
    state: SearchState
    table: Table
    no_frontier: Frontier
    nodes: int


class Expert:
    """Has `nodes` for each position, and raises an error if they are too few."""

    def __init__(self, shape: tuple[int, int], found: FoundRules, nodes: int, table_mb: int):
        self.rules = rules = found.compiled
        (state,) = make_states(found)
        table = make_table(table_mb, shape[0] * shape[1])
        self._search = _Search(rules, state, table, NO_FRONTIER, nodes)

    def game_value(self) -> int:
        """For the side that moves first."""
        value = _game_value(self._search)
        self._check()
        return value

    def advise(self, positions: Positions, goal: int) -> Advice:
        """In positions that are worth at least `goal`."""
        kinds = np.int64, np.int64, np.int64, np.int8, np.bool_
        advice = Advice._make(np.empty(len(positions), kind) for kind in kinds)
        _advise(self._search, positions, goal, advice)
        self._check()
        return advice

    def sound(
        self, positions: Positions, moves: Bitboards, won: NDArray[np.bool_], plies: Depths
    ) -> Bitboards:
        """Those of `moves` that win within `plies`, or where that is not `won`, that hold a tie."""
        moves = moves.copy()
        _keep_sound(self._search, positions, np.where(won, WON - plies.astype(int), TIE), moves)
        self._check()
        return moves

    def _check(self) -> None:
        if self._search.state["nodes"] > self._search.state["node_limit"]:
            raise InputError(
                f"The prover could not solve a position in {self._search.nodes:,} nodes. Raise "
                "learner.lookahead, or use the preset auto, which needs no solution."
            )


@no_alloc_kernel
def _game_value(search: _Search) -> int:
    moves, value = legal_moves(search.rules, 0), WIN
    _begin(search, 0, 0)
    while value > LOSS and _reaching(search, 0, 0, moves, value, False) == 0:
        value -= 1
    return value


@no_alloc_kernel
def _advise(search: _Search, positions: Positions, goal: int, advice: Advice) -> None:
    rules = search.rules
    for index in range(len(positions)):
        own, other = positions[index, 0], positions[index, 1]
        mine, theirs = _begin(search, own, other)
        moves, depth = legal_moves(rules, own | other), 1
        good = 0 if rules.misere else moves & mine.completing or moves & theirs.completing
        won = good & mine.completing != 0
        if good == 0:
            won = goal == WIN or _reaching(search, own, other, moves, WIN, False) != 0
            if won:
                good, depth = _quickest_wins(search, own, other, moves)
            else:
                good = _reaching(search, own, other, moves, TIE, False)
                depth = rules.cells - count_cells(own | other)
        if gave_up(search.state):
            return
        advice.legal[index], advice.good[index] = moves, good
        advice.depths[index], advice.won[index] = depth, won
        advice.first[index] = 1 << first_move(search.state.priorities[0], good)


@no_alloc_kernel
def _keep_sound(
    search: _Search, positions: Positions, scores: NDArray[np.int64], moves: Bitboards
) -> None:
    for index in range(len(positions)):
        own, other = positions[index, 0], positions[index, 1]
        _begin(search, own, other)
        moves[index] = _reaching(search, own, other, moves[index], scores[index], True)
        if gave_up(search.state):
            return


@no_alloc_kernel
def _begin(search: _Search, own: int, other: int) -> tuple[Side, Side]:
    """Get ready to search a position's moves."""
    rules, state = search.rules, search.state
    state.node_limit = state.nodes + search.nodes
    start_surveys(rules, state, count_cells(own | other))
    mine, theirs = survey(state, own, other)
    moves = legal_moves(rules, own | other)
    weigh_moves(rules, state, mine, theirs, moves, True, state.priorities[0])
    return mine, theirs


@no_alloc_kernel
def _quickest_wins(search: _Search, own: int, other: int, moves: int) -> tuple[int, int]:
    """With their plies. Under misere it is the loser who moves last."""
    wins, plies = 0, 0 if search.rules.misere else 1
    while wins == 0 and not gave_up(search.state):
        plies += 2
        wins = _reaching(search, own, other, moves, WON - plies, plies < DEEP)
    return wins, plies


@no_alloc_kernel
def _reaching(search: _Search, own: int, other: int, moves: int, score: int, every: bool) -> int:
    """The first of `moves` that reaches `score`, or `every` one."""
    rules, state, table, frontier, _ = search
    found, most = 0, for_child(score)
    while moves != 0 and (every or found == 0) and not gave_up(state):
        cell = first_move(state.priorities[0], moves)
        move, result = 1 << cell, move_result(rules, own, other, cell)
        if result == ONGOING:
            after = own | move
            reply = negamax(rules, state, table, frontier, other, after, TO_THE_END, most, most + 1)
        else:
            reply = -result * WON
        moves, found = moves ^ move, found | move if reply <= most else found
    return found
