"""Results in words and figures, the same in the terminal and in the HTML report."""

import math
from collections.abc import Iterable

from inarow.evaluation.audit.accuracy import AccuracyReport
from inarow.evaluation.audit.mistakes import Mistake
from inarow.evaluation.ratings.standings import Standing, Training
from inarow.game.definition import Game
from inarow.game.notation import cell_name

NOTHING = "–"


def percent(share: float | None, digits: int = 1) -> str:
    """A share as a percentage that is never rounded to 0% or 100%: that gap is the point here.

    >>> percent(0.5), percent(1), percent(0.99999), percent(1e-9)
    ('50.0%', '100.0%', '>99.9%', '<0.1%')
    """
    if share is None:
        return NOTHING
    least = 10 ** -(digits + 2)
    if 0 < share < least:
        return f"<{least:.{digits}%}"
    return f">{1 - least:.{digits}%}" if 1 - least < share < 1 else f"{share:.{digits}%}"


def interval(ends: tuple[float, float] | None) -> str:
    """
    >>> interval((0.786, 0.81))
    '78.6–81.0%'
    """
    return f"{100 * ends[0]:.1f}–{ends[1]:.1%}" if ends else NOTHING


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def seconds(duration: float) -> str:
    """A duration to at least two significant digits.

    >>> seconds(0.0421), seconds(3.14), seconds(1234.5)
    ('0.042 s', '3.1 s', '1,234 s')
    """
    digits = max(0, 1 - math.floor(math.log10(duration))) if duration > 0 else 0
    return f"{duration:,.{digits}f} s"


def elo_interval(player: Standing) -> str:
    return "{} to {}".format(*map(round, player.elo_interval))


def accuracy_positions(report: AccuracyReport) -> str:
    which = "all" if report.exhaustive else "a sample of"
    left_out = f"; {report.unsolved:,} more were past the solver's budget" * bool(report.unsolved)
    return (
        f"{which} {report.positions:,} positions in which a mistake is possible "
        f"({report.won:,} won, {report.tied:,} tied{left_out})"
    )


def cells(game: Game, actions: Iterable[int], separator: str = " ") -> str:
    return separator.join(cell_name(game, action) for action in actions)


def mistake(game: Game, made: Mistake) -> str:
    return (
        f"Move {made.ply + 1}, {cell_name(game, made.played)}, turns a {made.before} into a "
        f"{made.after}. Right: {cells(game, made.right_moves, ', ')}."
    )


def knowledge(training: Training | None) -> str:
    return (", ".join(training.knowledge) or "none") if training else NOTHING


def opponents(training: Training) -> str:
    total = sum(training.opponents.values())
    shares = [
        f"{name} {weight / total:.0%}" for name, weight in training.opponents.items() if weight
    ]
    return ", ".join(shares) or NOTHING


def openings(training: Training) -> str:
    share, plies = training.openings.get("share"), training.openings.get("plies")
    kinds = [f"up to {plies} random moves in {share:.0%} of games"] if share else []
    kinds += ["the exploiter's lines"] if training.opponents.get("exploiter") else []
    return "; ".join(kinds) or "none"


def steps(trainings: list[Training]) -> str:
    reached = [training.step for training in trainings]
    return " to ".join(f"{step:,}" for step in sorted({min(reached), max(reached)}))


def solver_role(trainings: list[Training]) -> str:
    counts = {
        "picked": sum(training.picked_by_solver for training in trainings),
        "stopped": sum(training.stopped_by_solver for training in trainings),
    }
    roles = [f"{role} {count} of {len(trainings)}" for role, count in counts.items() if count]
    return ", ".join(roles) or "had no part"
