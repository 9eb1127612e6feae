"""Where a player went wrong: along a line, and among the positions that it was tested on."""

import json
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np

from inarow.evaluation.wording import cells
from inarow.game.arrays import FORFEIT, RESULT_NAMES, ResultName, Seat
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.outputs import write_atomically
from inarow.solver.solver import UNKNOWN, Solver


@dataclass(frozen=True)
class Mistake:
    """A move in a line that gave up value."""

    ply: int  #: its index in the line
    played: int
    right_moves: list[int]
    before: ResultName  #: the result of perfect play after a right move
    after: ResultName  #: and after the move played

    def in_words(self, game: Game) -> str:
        return (
            f"Move {self.ply + 1}, {cells(game, [self.played])}, turns a {self.before} into a "
            f"{self.after}. Right: {cells(game, self.right_moves, ', ')}."
        )


@dataclass(frozen=True)
class WrongMove:
    """A move that gave up value in one of accuracy's positions."""

    position: str
    played: int | None  #: None if it was not legal
    right_moves: list[int]
    before: ResultName
    after: ResultName | None  #: None on a large board, if that is not settled
    moves: str | None  #: each move's result, as a file of positions gives them, if all are known

    def in_words(self, game: Game) -> str:
        if self.played is None:
            return "not legal"
        return f"{cells(game, [self.played])}: {self.before} to {self.after or 'unknown'}"


def write_mistakes(path: Path, game: Game, mistakes: list[WrongMove]) -> None:
    """A line of JSON for each, which `read_positions` reads back."""
    lines = ({"game": game.name, "value": mistake.before} | vars(mistake) for mistake in mistakes)
    write_atomically(path, "".join(json.dumps(line) + "\n" for line in lines).encode())


def mistakes_in(start: Board, line: list[int], seat: Seat, solver: Solver) -> list[Mistake]:
    """The moves of `seat` in `line` that give up value, as far as `solver` can tell."""
    line = [move for move in line if move != FORFEIT]
    boards = [*accumulate(line, Board.play, initial=start)]
    values = {len(line): end.result(end.seat)} if (end := boards[-1]).finished else {}
    for ply in reversed(range(len(boards) - len(values))):
        if (value := int(solver.values(boards[ply].positions)[0])) == UNKNOWN:
            break  # earlier positions are harder still
        values[ply] = value
    mistakes = []
    for ply in range(min(values, default=len(line)), len(line)):
        before, after = values[ply], -values[ply + 1]
        if boards[ply].seat == seat and after < before:
            right = np.flatnonzero(solver.move_values(boards[ply].positions)[0] == before).tolist()
            mistakes.append(
                Mistake(ply, line[ply], right, RESULT_NAMES[before], RESULT_NAMES[after])
            )
    return mistakes
