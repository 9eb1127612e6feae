"""Writes strategies in the format that `check.py` describes."""

import json
import lzma
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inarow.certificates.check import FORMAT
from inarow.game.arrays import NO_MOVE, RESULT_NAMES, Seat
from inarow.game.board import Board
from inarow.game.definition import Game, lines
from inarow.game.text.notation import cell_name
from inarow.outputs import write_atomically
from inarow.solver.proofs.strategies import END, branches_of


class Claim(NamedTuple):
    """That `seat` gets at least `result`, by `move` if it is to move, and then by `step`."""

    seat: Seat
    result: int
    move: int
    step: int
    branches: NDArray[np.void]  #: among which `step` is


def write_certificate(path: Path, start: Board, claims: Sequence[Claim]) -> None:
    game, numbers = start.game, {"": 0}
    names = [cell_name(game, cell) for cell in range(game.cells)]
    written = [
        {"seat": claim.seat, "result": RESULT_NAMES[claim.result]}
        | ({} if claim.move == NO_MOVE else {"move": names[claim.move]})
        | {"step": _number_steps(claim, names, numbers)}
        for claim in claims
    ]
    head = {"inarow_certificate": FORMAT, "rules": _rules_of(game), "position": str(start)}
    text = json.dumps(head | {"claims": written}) + "\n".join(numbers) + "\n"
    write_atomically(path, lzma.compress(text.encode()))


def _number_steps(claim: Claim, names: list[str], numbers: dict[str, int]) -> int:
    """Add the line of each step that has no number yet. Returns that of the claim's own."""
    by_step = {END: 0}

    def number_of(step: int) -> int:
        if step not in by_step:
            line = []
            for replies, move, then in sorted(branches_of(claim.branches, step)):
                listed = ",".join(names[reply] for reply in replies)
                line.append(f"{listed}:{names[move]}{f'>{number_of(then)}' if then else ''}")
            by_step[step] = numbers.setdefault(" ".join(line), len(numbers))
        return by_step[step]

    return number_of(claim.step)


def _rules_of(game: Game) -> dict[str, Any]:
    """Straight lines go by their length, so that a reader can see which game it is."""
    patterns, in_a_row, others = {*game.patterns}, 0, game.patterns
    for length in sorted({*map(len, patterns)}):
        straight = {
            tuple(sorted(np.ravel_multi_index(np.transpose(line), game.shape).tolist()))
            for line in lines(*game.shape, length)
        }
        if straight and straight <= patterns and not in_a_row:
            in_a_row, others = length, tuple(sorted(patterns - straight))
    switches = {"misere": game.misere, "gravity": game.gravity}
    size = {"rows": game.rows, "columns": game.columns}
    return size | {"in_a_row": in_a_row, "other_patterns": others} | switches
