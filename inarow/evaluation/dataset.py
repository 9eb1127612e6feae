"""Positions with exact values, for supervised baselines and probes."""

import io
import os
import zipfile
from dataclasses import dataclass
from pathlib import Path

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
from inarow.evaluation.wording import Status, silent
from inarow.game import batch
from inarow.game.arrays import Masks, Observations, Positions
from inarow.game.definition import Game
from inarow.game.text.loading import GameLike, load_game
from inarow.inputs.defaults import ACCURACY_POSITIONS, MAX_NODES
from inarow.loading.players import check_seed
from inarow.outputs import make_way_for, write_atomically
from inarow.solver.solver import UNKNOWN

_ARRAYS = ("observations", "masks", "values", "move_values")


@dataclass(frozen=True, eq=False)
class Dataset:
    """Distinct unfinished positions, by ply. Results are for the side to move: 1, 0 or -1."""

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


def dataset(
    game: GameLike,
    out: str | os.PathLike[str] | None = None,
    *,
    force: bool = False,
    sample: int | None = None,
    seed: int = 0,
    max_nodes: int = MAX_NODES,
    status: Status = silent,
) -> Dataset:
    """A game's unfinished positions, with the exact value of each and of each move.

    Args:
        out: An `.npz` file to write `observations`, `masks`, `values` and `move_values` to.
        force: Replace it if it exists.
        sample: Take this many, spread evenly over the plies. By default all, up to 10 million.
        seed: For the sample.
        max_nodes: The solver's budget for one move. Positions past the budget are left out.
        status: Told what is being done, for a progress display.

    >>> dataset("3x3")
    All 4,520 unfinished positions of 3x3: 2,836 won, 1,052 tied and 632 lost for the side to move.
    """
    chosen, path = load_game(game), None if out is None else Path(out).expanduser()
    check_seed(seed)
    if not judge_of(chosen).is_exact:
        raise InputError(f"Exact values need a board of at most 64 cells, and {chosen} has more.")
    if sample is not None and not 1 <= sample <= MAX_POSITIONS:
        raise InputError(f"The sample must be from 1 to {MAX_POSITIONS:,} positions.")
    sample = sample and int(sample)  # as typed in 1e6
    if path and (path.suffix != ".npz" or path.is_dir()):
        raise InputError(f"The data goes into a file whose name ends in .npz, not into {path}.")
    if path:
        make_way_for([path], force=force)

    status(f"listing the positions of {chosen}")
    whole = positions = all_positions(chosen, sample or MAX_POSITIONS)
    if positions is None:
        if sample is None:
            raise InputError(
                f"{chosen} has more than {MAX_POSITIONS:,} unfinished positions. "
                "Take some of them, as in --sample 100000."
            )
        positions = _exactly(chosen, sample, np.random.default_rng(seed))

    nodes = sample_nodes(max(len(positions), ACCURACY_POSITIONS), max_nodes)
    move_values = solve_moves(chosen, positions, max_nodes, nodes, status)
    solved = (move_values != UNKNOWN).all(axis=1)
    if unsolved := int(np.sum(~solved)):
        notice = f"{unsolved:,} of the positions were past the solver's budget, and are left out."
        notify(f"{notice} Raise --max-nodes to keep them.")
        positions, move_values = positions[solved], move_values[solved]
    arrays = *batch.observe(chosen, positions), move_values.max(axis=1), move_values
    if path:
        status(f"writing {path}")
        write_atomically(path, _npz(dict(zip(_ARRAYS, arrays, strict=True))))
    return Dataset(str(chosen), whole is not None and not unsolved, unsolved, *arrays)


def _npz(arrays: dict[str, NDArray[np.int8]]) -> bytes:
    """As `np.savez_compressed` makes it, but at the quick level: its own is many times slower."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.save(file, array)
    return content.getvalue()


def _exactly(game: Game, size: int, rng: np.random.Generator) -> Positions:
    """`size` positions of a game that has more. Its first plies are too small for their share."""
    width = -(-size // game.cells)
    while len(positions := sampled_positions(game, width, rng)) < size:
        width += 1 + width // 2
    return positions[np.sort(rng.choice(len(positions), size, replace=False))]
