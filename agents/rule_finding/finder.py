"""Works out a game's rules from finished games, assuming only that sets of cells decide it.

The marks of a side whose move ended a game with a winner are a positive example. Marks that ended
no game are a negative one. A pattern is a smallest common part of positives that lies in no
negative. This is learning a monotone DNF by least general generalisation (Plotkin, 1970).

A pattern is also tried at every other place on the grid, and kept there if it explains a game and
nothing refutes it. A shape that is found twice and refuted nowhere is assumed to count everywhere.
That only saves games: patterns that are nowhere repeated are found as well.
"""

from collections import Counter
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from inarow.agents.episodes import Episodes
from inarow.agents.named_arrays import Arrays
from inarow.agents.rule_finding.found_rules import FoundRules
from inarow.errors import notify
from inarow.game.arrays import MAX_PATTERNS, Bitboards
from inarow.game.encoding import positions_of
from inarow.kernels.bits import bitboard_of, cells_of, count_cells
from inarow.kernels.jit import kernel, no_alloc_kernel

#: Of each kind. Past this, only sets that the patterns got wrong are kept, in place of the oldest.
_MAX_SETS = 20_000
#: Bounds the work of one round. What is left unexplained waits for the next.
_MAX_NEW_PATTERNS = 1000

#: The row and column of each cell of a pattern that is moved to the top left corner.
_Shape: TypeAlias = tuple[tuple[int, ...], ...]


class RuleFinder:
    """Keeps the evidence, and the patterns that explain it."""

    def __init__(self, shape: tuple[int, int]) -> None:
        self._shape = shape
        self._patterns = np.empty(0, np.int64)
        self._negatives = np.empty(0, np.int64)
        self._positives = np.empty((0, 2), np.int64)  # the marks, and the last of them alone
        self._results = np.zeros(2, np.int64)  # games that their last move won, and lost
        self._gravity = False

    @property
    def rules(self) -> FoundRules:
        patterns = tuple(sorted(map(cells_of, self._patterns.tolist())))
        return FoundRules(patterns, bool(self._results[1] > self._results[0]), self._gravity)

    def guess(self, patterns: Bitboards, columns: int) -> None:
        """Begin with the shapes of another game's `patterns`. They stand until refuted."""
        self._patterns = self._everywhere(_shapes(patterns, columns))[:MAX_PATTERNS]

    def study(self, episodes: Episodes) -> None:
        """Revise the rules, so that they agree with these games too."""
        self._study_masks(episodes)
        last, decided = episodes.ends - 1, episodes.results != 0
        before, other = positions_of(episodes.observations[last]).T
        move = 1 << episodes.actions[last]
        negatives = np.concatenate([other, np.where(decided, before, before | move)])
        positives = np.column_stack([before | move, move])[decided]
        self._results += (episodes.results > 0).sum(), (episodes.results < 0).sum()

        refuting = _contain_any(negatives, self._patterns)
        unexplained = ~_contain_any(positives[:, 0].copy(), self._patterns)
        self._negatives = _with_evidence(self._negatives, negatives, refuting)
        self._positives = _with_evidence(self._positives, positives, unexplained)
        if refuting.any() or unexplained.any():
            self._revise(negatives[refuting])
        if self._results.all():
            _notice("completing a pattern won some games and lost others")

    def state(self) -> Arrays:
        names = "patterns", "negatives", "positives", "results", "gravity"
        return {name: np.array(getattr(self, f"_{name}")) for name in names}

    def load_state(self, state: Arrays) -> None:
        self._patterns, self._results = state["patterns"], state["results"].copy()
        self._negatives, self._positives = state["negatives"], state["positives"]
        self._gravity = bool(state["gravity"])

    def _revise(self, refuting: Bitboards) -> None:
        columns = self._shape[1]
        standing = self._patterns[~_lie_in_any(self._patterns, refuting)]
        patterns, explicable = _explain(self._positives, self._negatives, standing)
        if not explicable.all():
            self._positives = self._positives[explicable]
            _notice("the same marks ended one game and did not end another")
        patterns, support = _needed(patterns, self._positives[:, 0])
        guesses = self._everywhere(_shapes(patterns[support > 1], columns))
        guesses = guesses[~_lie_in_any(guesses, self._negatives)]
        patterns, _ = _needed(np.union1d(patterns, guesses), self._positives[:, 0])
        assumed, marks = self._assumed(patterns), self._positives[:, 0].copy()
        # A pattern that came by chance is seldom refuted, so it goes once others explain its games.
        others, _ = _needed(patterns, marks[~_contain_any(marks, assumed)])
        patterns = patterns[np.isin(patterns, np.union1d(assumed, others))]
        self._patterns = np.concatenate([patterns, np.setdiff1d(assumed, patterns)])[:MAX_PATTERNS]

    def _assumed(self, patterns: Bitboards) -> Bitboards:
        """Every place of each shape that is among `patterns` twice, and is refuted nowhere."""
        shapes = _shapes(patterns, self._shape[1])
        return self._everywhere(
            shape
            for shape, times in shapes.items()
            if times > 1 and not _lie_in_any(self._everywhere([shape]), self._negatives).any()
        )

    def _everywhere(self, shapes: Iterable[_Shape]) -> Bitboards:
        """`shapes`, at every place where they fit."""
        rows, columns = self._shape
        placed = [
            bitboard_of((top + down) * columns + left + across for down, across in shape)
            for shape in shapes
            for top in range(rows - max(down for down, _ in shape))
            for left in range(columns - max(across for _, across in shape))
        ]
        return np.array(placed, np.int64)

    def _study_masks(self, episodes: Episodes) -> None:
        free = episodes.observations.sum(axis=3) == 0
        masks = episodes.masks.reshape(free.shape) != 0
        if np.array_equal(masks, free):
            return
        supported = free.copy()
        supported[:, :-1] &= ~free[:, 1:]
        if np.array_equal(masks, supported):
            self._gravity = True
        else:
            _notice("the legal moves are neither the free cells nor the lowest in each column")


def _shapes(patterns: Bitboards, columns: int) -> Counter[_Shape]:
    shapes = Counter[_Shape]()
    for pattern in patterns:
        cells = np.column_stack(np.divmod(cells_of(pattern), columns))
        shapes[tuple(map(tuple, (cells - cells.min(axis=0)).tolist()))] += 1
    return shapes


def _notice(symptom: str) -> None:
    notify(
        f"No set of patterns explains these games: {symptom}. Training goes on with the rules "
        "that fit best, but learner.network=mlp with learner.lookahead=0 assumes none."
    )


def _with_evidence(kept: Bitboards, new: Bitboards, surprising: NDArray[np.bool_]) -> Bitboards:
    room = max(0, _MAX_SETS - len(kept))
    return np.concatenate([kept, new[~surprising][:room], new[surprising]])[-_MAX_SETS:]


@no_alloc_kernel
def _contains_one(marks: int, patterns: Bitboards) -> bool:
    for pattern in patterns:  # noqa: SIM110 (Numba compiles no generators)
        if pattern & ~marks == 0:
            return True
    return False


@no_alloc_kernel
def _lies_in_one(part: int, sets: Bitboards) -> bool:
    for marks in sets:  # noqa: SIM110
        if part & ~marks == 0:
            return True
    return False


@kernel
def _contain_any(sets: Bitboards, patterns: Bitboards) -> NDArray[np.bool_]:
    return np.array([_contains_one(marks, patterns) for marks in sets], np.bool_)


@kernel
def _lie_in_any(parts: Bitboards, sets: Bitboards) -> NDArray[np.bool_]:
    return np.array([_lies_in_one(part, sets) for part in parts], np.bool_)


@kernel
def _explain(
    positives: Bitboards, negatives: Bitboards, standing: Bitboards
) -> tuple[Bitboards, NDArray[np.bool_]]:
    """`standing` and a new pattern for each positive that has none; and which can have one."""
    patterns, count = np.empty(len(standing) + _MAX_NEW_PATTERNS, np.int64), len(standing)
    patterns[:count] = standing
    explicable = np.ones(len(positives), np.bool_)
    for index in range(len(positives)):
        marks, move = positives[index, 0], positives[index, 1]
        if count == len(patterns) or _contains_one(marks, patterns[:count]):
            continue
        if _lies_in_one(marks, negatives):
            explicable[index] = False
        else:
            patterns[count] = _smallest_common_part(marks, move, positives, negatives)
            count += 1
    return patterns[:count], explicable


@no_alloc_kernel
def _smallest_common_part(marks: int, move: int, positives: Bitboards, negatives: Bitboards) -> int:
    """Cut `marks` down to what it shares with other positives, short of lying in a negative."""
    while True:
        smallest = marks
        for other in range(len(positives)):
            common, moves = marks & positives[other, 0], move | positives[other, 1]
            # A game ends by its last move, so a part without it is negative, and needs no search.
            if moves & ~common == 0 and count_cells(common) < count_cells(smallest):
                smallest = smallest if _lies_in_one(common, negatives) else common
        if smallest == marks:
            return marks
        marks = smallest


def _needed(patterns: Bitboards, positives: Bitboards) -> tuple[Bitboards, NDArray[np.int64]]:
    """Without the patterns whose games others explain too; and how many games each explains.

    Those that explain most come first. Of two that explain the same games, the smaller stays.
    """
    unmarked = ~positives
    games = [np.flatnonzero(pattern & unmarked == 0) for pattern in patterns]
    support = np.array([*map(len, games)], np.int64)
    sizes = np.bitwise_count(patterns.view(np.uint64)).astype(np.int64)
    explanations = np.bincount(np.concatenate([support[:0], *games]), minlength=len(positives))
    needed = []
    for index in np.lexsort((-sizes, support)):
        if (explanations[games[index]] == 1).any():
            needed.append(index)
        else:
            explanations[games[index]] -= 1
    return patterns[needed[::-1]], support[needed[::-1]]
