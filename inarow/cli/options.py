"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option


def whole_number(text: str) -> int:
    """A count as people type it.

    >>> whole_number("1e6"), whole_number("2_000")
    (1000000, 2000)
    """
    try:
        if float(text).is_integer():
            return int(float(text))
    except ValueError:
        pass
    raise BadParameter(f"{text!r} is not a whole number.")


GameOption = Annotated[
    str | None,
    Option(
        "--game",
        metavar="GAME",
        help="As in 4x4, 5x5+squares, 3x3+misere or 6x7+gravity, or a YAML file.",
        show_default="a checkpoint's own game, else 3x3",
    ),
]
CertificateOption = Annotated[
    Path | None,
    Option(metavar="FILE", help="Write the strategy that was proven here, for inarow check."),
]
ForceFlag = Annotated[bool, Option("--force", help="Replace output files that exist.")]
LastFlag = Annotated[
    bool,
    Option(
        "--last/--best",
        help="Enter each run's last checkpoint, or its best, which the reported measures picked.",
    ),
]
AtOption = Annotated[
    str | None,
    Option(
        metavar="steps=N|seconds=S",
        help="Enter each run's last checkpoint within this much training.",
    ),
]
OwnLearner = Annotated[
    str | None, Option(metavar="py:MODULE:NAME", help="Permit importing a checkpoint's learner.")
]
