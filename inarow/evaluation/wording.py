"""Figures and progress in words, the same in the terminal and in the HTML report."""

import math
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence

from inarow.game.arrays import ResultName
from inarow.game.definition import Game
from inarow.game.text.notation import cell_name

NOTHING = "–"


#: Called with a few words on what is being done now.
Status = Callable[[str], None]


def silent(_doing: str) -> None:
    """A `Status` that shows nothing."""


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


def chances(odds: Mapping[ResultName, float]) -> str:
    return ", ".join(f"{result} {percent(chance, 3)}" for result, chance in odds.items())


def interval(ends: tuple[float, float] | None) -> str:
    """The ends of an interval of shares.

    >>> interval((0.786, 0.81))
    '78.6–81.0%'
    """
    return f"{100 * ends[0]:.1f}–{ends[1]:.1%}" if ends else NOTHING


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def seconds(duration: float) -> str:
    """A duration to at least two significant digits.

    >>> seconds(0.0421), seconds(3.14), seconds(1234.5)
    ('0.042 s', '3.1 s', '1,234 s')
    """
    digits = max(0, 1 - math.floor(math.log10(duration))) if duration > 0 else 0
    return f"{duration:,.{digits}f} s"


def number(value: float | None) -> str:
    return NOTHING if value is None else f"{round(value):,}"


def elo_interval(ends: tuple[float, float] | None) -> str:
    return "{} to {}".format(*map(round, ends)) if ends else NOTHING


def cells(game: Game, actions: Iterable[int], separator: str = " ") -> str:
    return separator.join(cell_name(game, action) for action in actions)


def command_line(*words: object) -> str:
    """Quoted for this system's shell."""
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return join([*map(str, words)])


def listed(labels: Sequence[str] | None) -> str:
    """The labels of `knowledge` or `help`, which a player that was not trained does not have."""
    return NOTHING if labels is None else ", ".join(labels) or "none"
