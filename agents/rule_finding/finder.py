"""Works out a game's rules from finished games, assuming only that sets of cells decide it.

The marks of a side whose move ended a game with a winner are a positive example. Marks that ended
no game are a negative one. A pattern is a smallest common part of positives that lies in no
negative. This is learning a monotone DNF by least general generalisation (Plotkin, 1970).

A pattern is also tried at every other place on the grid, and kept there if it explains a game and
nothing refutes it. A shape that is found twice and refuted nowhere is assumed to count everywhere.
That only saves games: patterns that are nowhere repeated are found as well.

All bitboards here have the axis of words, even if there is only one.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from inarow.agents.episodes import Episodes
from inarow.agents.named_arrays import Arrays
from inarow.agents.rule_finding.found_rules import FoundRules, Shape, places_of, shapes_of
from inarow.agents.rule_finding.shapes import common_shapes
from inarow.errors import notify
from inarow.game.arrays import MAX_MEMBERS, Bitboards, most_patterns
from inarow.game.encoding import masks_of, positions_of
from inarow.kernels.bits import (
    WORD,
    as_words,
    bitboards_holding,
    cell_counts,
    cells_of,
    count_cells,
    single_cells,
)
from inarow.kernels.jit import kernel, no_alloc_kernel

#: Of each kind. Past this, only sets that the patterns got wrong are kept, in place of the oldest.
_MAX_SETS = 20_000
#: Bounds the work of one round. What is left unexplained waits for the next.
_MAX_NEW_PATTERNS = 1000


class RuleFinder:
    """Keeps the evidence, and the patterns that explain it."""

    def __init__(self, shape: tuple[int, int]) -> None:
        self._shape, self._cells = shape, shape[0] * shape[1]
        self._patterns = self._negatives = self._everywhere([])
        # The marks, and the last of them alone.
        self._positives = np.stack([self._patterns] * 2, axis=1)
        self._results = np.zeros(2, np.int64)  # games that their last move won, and lost
        self._gravity = False

    @property
    def rules(self) -> FoundRules:
        patterns = tuple(sorted(map(cells_of, self._patterns)))
        misere = bool(self._results[1] > self._results[0])
        return FoundRules(*self._shape, patterns, misere, self._gravity)

    def guess(self, patterns: Iterable[Sequence[int]], columns: int) -> None:
        """Begin with the shapes of another game's `patterns`. They stand until refuted."""
        self._patterns = self._within_limits(self._everywhere(shapes_of(patterns, columns)))

    def study(self, episodes: Episodes) -> None:
        """Revise the rules, so that they agree with these games too."""
        self._study_masks(episodes)
        last, decided = episodes.ends - 1, episodes.results != 0
        before, other = map(as_words, positions_of(episodes.observations[last]).swapaxes(0, 1))
        move = as_words(single_cells(episodes.actions[last], self._cells))
        negatives = np.concatenate([other, np.where(decided[:, None], before, before | move)])
        positives = np.stack([before | move, move], axis=1)[decided]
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
        self._patterns, self._negatives = as_words(state["patterns"]), as_words(state["negatives"])
        self._positives = state["positives"].reshape(-1, *self._positives.shape[1:])
        self._results = state["results"].copy()
        self._gravity = bool(state["gravity"])

    def _revise(self, refuting: Bitboards) -> None:
        standing = self._patterns[~_lie_in_any(self._patterns, refuting)]
        if self._cells > WORD:
            standing = _union(standing, self._proposed(standing))
        patterns, explicable = _explain(self._positives, self._negatives, standing)
        if not explicable.all():
            self._positives = self._positives[explicable]
            _notice("the same marks ended one game and did not end another")
        marks = self._positives[:, 0].copy()
        patterns, support = _needed(patterns, marks)
        guesses = self._everywhere(self._shapes(patterns[support > 1]))
        guesses = guesses[~_lie_in_any(guesses, self._negatives)]
        patterns, _ = _needed(_union(patterns, guesses), marks)
        assumed = self._assumed(patterns)
        # A pattern that came by chance is seldom refuted, so it goes once others explain its games.
        others, _ = _needed(patterns, marks[~_contain_any(marks, assumed)])
        patterns = patterns[_is_among(patterns, _union(assumed, others))]
        added = _union(assumed[~_is_among(assumed, patterns)])
        self._patterns = self._within_limits(np.concatenate([patterns, added]))

    def _proposed(self, standing: Bitboards) -> Bitboards:
        """On a large board few games end in one place, so they are compared wherever they ended."""
        assumed = self._assumed(standing)
        open_games = self._positives[~_contain_any(self._positives[:, 0].copy(), assumed)]
        marks, moves = (masks_of(open_games[:, part], self._cells) for part in (0, 1))
        grids = marks.reshape(-1, *self._shape)
        return self._everywhere(common_shapes(grids, moves.argmax(axis=1), self._is_refuted))

    def _assumed(self, patterns: Bitboards) -> Bitboards:
        """Every place of each shape that is among `patterns` twice, and is refuted nowhere."""
        repeated = (shape for shape, times in self._shapes(patterns).items() if times > 1)
        return self._everywhere(shape for shape in repeated if not self._is_refuted(shape))

    def _is_refuted(self, shape: Shape) -> bool:
        return bool(_lie_in_any(self._everywhere([shape]), self._negatives).any())

    def _shapes(self, patterns: Bitboards) -> Counter[Shape]:
        return shapes_of(map(cells_of, patterns), self._shape[1])

    def _everywhere(self, shapes: Iterable[Shape]) -> Bitboards:
        return as_words(bitboards_holding(places_of(shapes, self._shape), self._cells))

    def _within_limits(self, patterns: Bitboards) -> Bitboards:
        return patterns[cell_counts(patterns).cumsum() <= MAX_MEMBERS][: most_patterns(self._cells)]

    def _study_masks(self, episodes: Episodes) -> None:
        free = (episodes.observations[..., 0] | episodes.observations[..., 1]) == 0
        masks = episodes.masks.reshape(free.shape) != 0
        if np.array_equal(masks, free):
            return
        supported = free.copy()
        supported[:, :-1] &= ~free[:, 1:]
        if np.array_equal(masks, supported):
            self._gravity = True
        else:
            _notice("the legal moves are neither the free cells nor the lowest in each column")


def _union(*patterns: Bitboards) -> Bitboards:
    return np.unique(np.concatenate(patterns), axis=0)


def _is_among(patterns: Bitboards, others: Bitboards) -> NDArray[np.bool_]:
    known = {pattern.tobytes() for pattern in others}
    return np.array([pattern.tobytes() in known for pattern in patterns], np.bool_)


def _notice(symptom: str) -> None:
    notify(
        f"No set of patterns explains these games: {symptom}. Training goes on with the rules "
        "that fit best, but learner.network=mlp with learner.lookahead=0 assumes none."
    )


def _with_evidence(kept: Bitboards, new: Bitboards, surprising: NDArray[np.bool_]) -> Bitboards:
    room = max(0, _MAX_SETS - len(kept))
    return np.concatenate([kept, new[~surprising][:room], new[surprising]])[-_MAX_SETS:]


@no_alloc_kernel
def _lies_in(part: Bitboards, whole: Bitboards) -> bool:
    for word in range(len(part)):  # noqa: SIM110 (Numba compiles no generators)
        if part[word] & ~whole[word] != 0:
            return False
    return True


@no_alloc_kernel
def _contains_one(marks: Bitboards, patterns: Bitboards) -> bool:
    for pattern in patterns:  # noqa: SIM110
        if _lies_in(pattern, marks):
            return True
    return False


@no_alloc_kernel
def _lies_in_one(part: Bitboards, sets: Bitboards) -> bool:
    for marks in sets:  # noqa: SIM110
        if _lies_in(part, marks):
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
    count = len(standing)
    patterns = np.empty((count + _MAX_NEW_PATTERNS, standing.shape[1]), np.int64)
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


@kernel
def _smallest_common_part(
    marks: Bitboards, move: Bitboards, positives: Bitboards, negatives: Bitboards
) -> Bitboards:
    """Cut `marks` down to what it shares with other positives, short of lying in a negative."""
    while True:
        smallest = marks.copy()
        for other in range(len(positives)):
            theirs, their_move = positives[other, 0], positives[other, 1]
            # A game ends by its last move, so a part without it is negative, and needs no search.
            if _lies_in(move, theirs) and _lies_in(their_move, marks):
                common = marks & theirs
                if _size(common) < _size(smallest) and not _lies_in_one(common, negatives):
                    smallest = common
        if _size(smallest) == _size(marks):
            return smallest
        marks = smallest


@no_alloc_kernel
def _size(marks: Bitboards) -> int:
    size = 0
    for word in marks:
        size += count_cells(word)
    return size


def _needed(patterns: Bitboards, positives: Bitboards) -> tuple[Bitboards, NDArray[np.int64]]:
    """Without the patterns whose games others explain too; and how many games each explains.

    Those that explain most come first. Of two that explain the same games, the smaller stays.
    """
    games = [np.flatnonzero(_contain_any(positives, pattern[None])) for pattern in patterns]
    support = np.array([*map(len, games)], np.int64)
    sizes = cell_counts(patterns)
    explanations = np.bincount(np.concatenate([support[:0], *games]), minlength=len(positives))
    needed = []
    for index in np.lexsort((-sizes, support)):
        if (explanations[games[index]] == 1).any():
            needed.append(index)
        else:
            explanations[games[index]] -= 1
    return patterns[needed[::-1]], support[needed[::-1]]
