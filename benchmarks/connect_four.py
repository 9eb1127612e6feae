"""Connect Four: Pascal Pons's test sets beside bitbully, and the empty board.

`python -m benchmarks.connect_four FOLDER [speed] [answers] [empty]`; by default, all.
FOLDER holds the six sets, under the names in `SETS`. A line is the columns played and a score.
Times are CPU time on one core. Both solvers keep their tables between the positions of a set.
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.common import pin_to_one_core, record
from inarow.errors import require_extra
from inarow.game import batch
from inarow.game.arrays import Positions
from inarow.game.text.notation import parse_game, parse_position
from inarow.solver.engine import FULL_TIMING, NO_TIMING, Engine
from inarow.solver.scores import WON

GAME = parse_game("connect4")
SETS = ("end-easy", "middle-easy", "middle-medium", "begin-easy", "begin-medium", "begin-hard")
#: The lines that are timed, and the mean nodes that a value may take.
TARGETS = {"middle-medium": (200, 6_000), "begin-easy": (100, 12_000), "begin-medium": (30, 90_000)}
EMPTY_BOARD_TARGET = 120_000_000
HARD_LINES = 20  #: of begin-hard, where the check is without the book


class TestSet:
    """The first `count` lines of one of the sets."""

    def __init__(self, file: Path, count: int | None = None) -> None:
        lines = [line.split() for line in file.read_text().splitlines()[:count]]
        self.columns = [columns for columns, _ in lines]
        self.scores = np.array([int(score) for _, score in lines])
        self.positions = np.concatenate([parse_position(GAME, c).positions for c in self.columns])

    def solve(self, *, exact: bool, book: bool) -> tuple[int, float, float]:
        """The wrong answers, and the mean nodes and milliseconds."""
        scores, nodes, seconds = _search(self.positions, exact=exact, book=book)
        found = np.sign(scores)
        if exact:  # Pons's score is 22 less the marks that the winner places
            last_ply = np.array(list(map(len, self.columns))) + WON - np.abs(scores)
            found *= 22 - (last_ply + 1) // 2
        wrong = found != (self.scores if exact else np.sign(self.scores))
        return int(wrong.sum()), nodes / len(scores), 1000 * seconds / len(scores)

    def bitbully_milliseconds(self) -> float:
        import bitbully

        solver = bitbully.BitBully(opening_book=None)
        boards = [bitbully.Board([int(digit) - 1 for digit in line]) for line in self.columns]
        started = time.process_time()
        scores = [solver.mtdf(board) for board in boards]
        seconds = time.process_time() - started
        assert scores == self.scores.tolist()
        return 1000 * seconds / len(boards)


def _search(
    positions: Positions, *, exact: bool = False, book: bool = False, table_mb: int = 64
) -> tuple[NDArray[np.int64], int, float]:
    engine = Engine(GAME, book=book, table_mb=table_mb)
    engine.compile()
    started = time.process_time()
    scores, _ = engine.search(positions, timing=FULL_TIMING if exact else NO_TIMING)
    return scores, engine.nodes, time.process_time() - started


def speed(folder: Path) -> None:
    header = (
        "set, lines",
        "value: nodes",
        "target",
        "ms",
        "exact score: nodes",
        "ms",
        "bitbully, ms",
    )
    record(
        "connect4-speed",
        "connect_four FOLDER speed",
        [*header, "speed-up: value", "exact score"],
        _speed_rows(folder),
        "bitbully",
    )


def _speed_rows(folder: Path) -> Iterator[list[str]]:
    for name, (count, target) in TARGETS.items():
        lines = TestSet(folder / name, count)
        wrong, nodes, ms = lines.solve(exact=False, book=False)
        exact_wrong, exact_nodes, exact_ms = lines.solve(exact=True, book=False)
        assert wrong == exact_wrong == 0
        peer = lines.bitbully_milliseconds()
        ours = f"{nodes:,.0f}", f"{target:,}", f"{ms:.2f}", f"{exact_nodes:,.0f}", f"{exact_ms:.2f}"
        ratios = f"{peer / ms:.1f}x", f"{peer / exact_ms:.1f}x"
        yield [f"{name}, {count}", *ours, f"{peer:.2f}", *ratios]


def answers(folder: Path) -> None:
    header = "set", "lines", "wrong values", "nodes", "ms", "lines", "wrong scores", "nodes", "ms"
    record("connect4-answers", "connect_four FOLDER answers", header, _answer_rows(folder))


def _answer_rows(folder: Path) -> Iterator[list[object]]:
    require_extra("connect4", "bitbully_databases")
    for name in SETS:
        every_line = TestSet(folder / name)
        unbooked = TestSet(folder / name, HARD_LINES) if name == "begin-hard" else every_line
        row: list[object] = [name]
        for lines, exact in (unbooked, False), (every_line, True):
            wrong, nodes, ms = lines.solve(exact=exact, book=exact)
            row += [f"{len(lines.scores):,}", wrong, f"{nodes:,.0f}", f"{ms:.2f}"]
        yield row


def empty(_folder: Path) -> None:
    [score], nodes, seconds = _search(batch.empty_positions(1), table_mb=1024)
    value = ("loss", "tie", "win")[np.sign(score) + 1]
    row = value, f"{nodes:,}", f"{EMPTY_BOARD_TARGET:,}", f"{seconds:.1f}"
    record(
        "connect4-empty",
        "connect_four FOLDER empty",
        ["value for x", "nodes", "target", "seconds"],
        [row],
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, answers, empty)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    arguments = parser.parse_args()
    pin_to_one_core()
    for name in arguments.parts or parts:
        parts[name](arguments.folder)
