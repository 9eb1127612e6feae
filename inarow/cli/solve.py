"""`inarow solve` and `inarow check`."""

import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from inarow.cli.options import CertificateOption, ForceFlag
from inarow.cli.output import JsonFlag, print_json, status_display, stdout
from inarow.errors import InputError


def solve(
    game: Annotated[
        str, Argument(help="As in 5x5, connect4 or gomoku, or a YAML file of own patterns.")
    ],
    position: Annotated[
        str | None,
        Argument(
            help="Rows from the top, as in x../.o./...; the cells played, as in h8i9; or, under "
            "gravity, the columns played, as in 4453.",
            show_default="the empty board",
        ),
    ] = None,
    value_only: Annotated[
        bool, Option("--value-only", help="Leave out each move's result and the best line.")
    ] = False,
    distance: Annotated[
        bool, Option("--distance", help="Find the plies to the end of a won or lost game.")
    ] = False,
    book: Annotated[bool, Option(help="Use the opening book, if the game has one.")] = True,
    depth: Annotated[int | None, Option(help="Look only this many plies ahead.")] = None,
    count: Annotated[
        bool, Option("--count", help="Also count the game's positions and complete games.")
    ] = False,
    file: Annotated[
        Path | None,
        Option(help="JSON lines, each with a position and perhaps its own game; answers each."),
    ] = None,
    max_nodes: Annotated[
        float | None, Option(help="Give up after this many nodes.", show_default="2e7")
    ] = None,
    table_mb: Annotated[
        float | None, Option(help="The transposition table's size.", show_default="64")
    ] = None,
    threads: Annotated[int, Option(help="Search on this many threads.")] = 1,
    guide: Annotated[
        str | None,
        Option(
            metavar="PLAYER",
            help="The network that steers a proof on a large board.",
            show_default="pretrained:gomoku-longer on five in a row",
        ),
    ] = None,
    resume: Annotated[
        Path | None,
        Option(metavar="FILE", help="Keep such a proof's progress here, and go on from it."),
    ] = None,
    certificate: CertificateOption = None,
    force: ForceFlag = False,
    json: JsonFlag = False,
) -> None:
    """Solve a position: its value, each move's result and the best line."""
    from inarow.cli import solutions
    from inarow.game.text.loading import load_game

    for text in game, position or "":
        if re.match(r"--?[a-np-wyz]", text):
            raise InputError(f"No such option: {text}. See inarow solve --help.")
    given: dict[str, Any] = {"depth": depth, "max_nodes": max_nodes, "table_mb": table_mb}
    options = {name: value for name, value in given.items() if value is not None}
    options |= {"value_only": value_only, "distance": distance, "book": book, "threads": threads}
    options |= {"guide": guide, "resume": resume, "certificate": certificate, "force": force}
    if file is None:
        solutions.show(load_game(game), position, options, count=count, as_json=json)
    elif position is not None or count or certificate:
        raise InputError("--file goes with none of a position, --count and --certificate.")
    else:
        solutions.answer_file(load_game(game), file, options)


def check(
    file: Annotated[Path, Argument(help="A certificate, as solve and audit write them.")],
    json: JsonFlag = False,
) -> None:
    """Check a certificate, with code that shares nothing with the solver. Exit 1 if it fails."""
    from inarow.certificates import check as checker

    try:
        with status_display(f"checking {file}"):
            checked = checker.check(file)
    except checker.UnreadableError as error:
        raise InputError(str(error)) from None
    if json:
        print_json(checked._asdict())
    else:
        stdout.print(*checked.sentences, sep="\n", soft_wrap=True)
    raise Exit(0 if checked.holds else 1)
