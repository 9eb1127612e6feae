"""Positions with exact values, for supervised baselines and probes."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from inarow.errors import InputError, notify
from inarow.evaluation.judges.choice import judge_of
from inarow.evaluation.positions import (
    MAX_POSITIONS,
    all_positions,
    sample_nodes,
    sampled_positions,
    solve_moves,
)
from inarow.evaluation.wording import Status
from inarow.game import batch
from inarow.game.arrays import Masks, Observations, Positions
from inarow.game.definition import Game
from inarow.inputs.defaults import ACCURACY_POSITIONS
from inarow.solver.solver import UNKNOWN


@dataclass(frozen=True, eq=False)
class Dataset:
    """Distinct unfinished positions, by ply. Results are for the side to move: 1, 0 or -1."""

    ARRAYS: ClassVar = "observations", "masks", "values", "move_values"

    game: str
    exhaustive: bool  #: whether these are all of the game's
    unsolved: int  #: how many were left out because they were past the solver's budget
    observations: Observations
    masks: Masks
    values: NDArray[np.int8]  #: (n,): the result of perfect play
    move_values: NDArray[np.int8]  #: (n, cells): the result after each move; -3 if it is not legal

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        won, tied, lost = (np.sum(self.values == value) for value in (1, 0, -1))
        return (
            f"{'All' if self.exhaustive else 'A sample of'} {len(self):,} unfinished positions of "
            f"{self.game}: {won:,} won, {tied:,} tied and {lost:,} lost for the side to move."
        )


def check_solvable(game: Game, sample: int | None) -> None:
    if not judge_of(game, sample=sample).is_exact:  # which checks the sample's size
        raise InputError(
            f"Exact values need a board of at most 64 cells, and {game} has more. "
            "For positions from self-play, give a --player."
        )


def solved_positions(
    game: Game, sample: int | None, seed: int, max_nodes: int, status: Status
) -> Dataset:
    """The arguments are `inarow.dataset`'s."""
    sample = sample and int(sample)  # as typed in 1e6
    status(f"listing the positions of {game}")
    whole = positions = all_positions(game, sample or MAX_POSITIONS)
    if positions is None:
        if sample is None:
            raise InputError(
                f"{game} has more than {MAX_POSITIONS:,} unfinished positions. "
                "Take some of them, as in --sample 100000."
            )
        positions = _exactly(game, sample, np.random.default_rng(seed))

    nodes = sample_nodes(max(len(positions), ACCURACY_POSITIONS), max_nodes)
    move_values = solve_moves(game, positions, max_nodes, nodes, status)
    solved = (move_values != UNKNOWN).all(axis=1)
    if unsolved := int(np.sum(~solved)):
        notice = f"{unsolved:,} of the positions were past the solver's budget, and are left out."
        notify(f"{notice} Raise --max-nodes to keep them.")
        positions, move_values = positions[solved], move_values[solved]
    arrays = *batch.observe(game, positions), move_values.max(axis=1), move_values
    return Dataset(str(game), whole is not None and not unsolved, unsolved, *arrays)


def _exactly(game: Game, size: int, rng: np.random.Generator) -> Positions:
    """`size` positions of a game that has more. Its first plies are too small for their share."""
    width = -(-size // game.cells)
    while len(positions := sampled_positions(game, width, rng)) < size:
        width += 1 + width // 2
    return positions[np.sort(rng.choice(len(positions), size, replace=False))]
