"""`inarow solve`."""

import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from inarow.cli.output import JsonFlag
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
    if file is None:
        solutions.show(load_game(game), position, options, count=count, as_json=json)
    elif position is not None or count:
        raise InputError("--file goes with neither a position nor --count.")
    else:
        solutions.answer_file(load_game(game), file, options)
