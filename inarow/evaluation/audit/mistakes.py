"""Where along a line a player went wrong."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from inarow.evaluation.wording import cells
from inarow.game.arrays import RESULT_NAMES, ResultName, Seat
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.solver import UNKNOWN, Solver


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


def mistakes_in(start: Board, line: list[int], seat: Seat, solver: Solver) -> list[Mistake]:
    """The moves of `seat` in `line` that give up value, as far as `solver` can tell."""
    *boards, end = accumulate(line, Board.play, initial=start)
    values = {len(line): end.result(end.seat)}
    for ply in reversed(range(len(line))):
        if (value := int(solver.values(boards[ply].positions)[0])) == UNKNOWN:
            break  # earlier positions are harder still
        values[ply] = value
    mistakes = []
    for ply in range(min(values), len(line)):
        before, after = values[ply], -values[ply + 1]
        if boards[ply].seat == seat and after < before:
            right = np.flatnonzero(solver.move_values(boards[ply].positions)[0] == before).tolist()
            mistakes.append(
                Mistake(ply, line[ply], right, RESULT_NAMES[before], RESULT_NAMES[after])
            )
    return mistakes
