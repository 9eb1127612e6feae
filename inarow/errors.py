"""The error for a user's mistake, and help in wording it."""

import difflib
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_MOST_LISTED = 16


class InputError(ValueError):
    """Input that inarow cannot use. The message names the cause; commands print it and exit 2."""


class Notice(UserWarning):
    """Something that the user should know, though the work goes on."""


def notify(message: str) -> None:
    warnings.warn(printable(message), Notice, stacklevel=3)


def printable(text: str) -> str:
    """Without the characters that a terminal would obey. Names in a shared file may have some.

    >>> printable("my \\x1b[2Jrun")
    'my [2Jrun'
    """
    return _CONTROL.sub("", text)


def suggestion(typed: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else the names to choose from.

    >>> suggestion("sede", ["seed", "steps"])
    "Did you mean 'seed'?"
    """
    names = list(known)
    if nearest := difflib.get_close_matches(typed.lower(), names, n=1):
        return f"Did you mean {nearest[0]!r}?"
    if len(names) <= _MOST_LISTED:
        return f"Choose from: {', '.join(names)}."
    closest = difflib.get_close_matches(typed.lower(), names, n=3, cutoff=0)
    return f"The nearest of the {len(names)} that are known: {', '.join(closest)}."


def check_range(what: str, number: float, least: float, most: float) -> None:
    if not least <= number <= most:
        raise InputError(f"{what} must be from {least:,} to {most:,}, not {number}.")


def require_extra(extra: str, *modules: str) -> None:
    """Name the optional extra to install if any of its `modules` is missing."""
    if any(find_spec(module) is None for module in modules):
        raise InputError(
            f"This needs inarow's {extra!r} extra. "
            f'In a clone of inarow, run: pip install ".[{extra}]"'
        )


@contextmanager
def keeping(results: Callable[[], object]) -> Iterator[None]:
    """An exception that leaves this block, Ctrl-C included, has these as its `results`."""
    try:
        yield
    except BaseException as stop:
        vars(stop)["results"] = results()
        raise


@contextmanager
def plain_notices() -> Iterator[None]:
    """Print each notice once, without the file and line that a warning comes with."""
    show_warning, shown = warnings.showwarning, set()

    def show(message: Warning | str, category: type[Warning], *rest: Any, **more: Any) -> None:
        if not issubclass(category, Notice):
            show_warning(message, category, *rest, **more)
        elif str(message) not in shown:
            shown.add(str(message))
            print(f"Notice: {message}", file=sys.stderr)

    with warnings.catch_warnings(action="always", category=Notice):
        warnings.showwarning = show
        yield
