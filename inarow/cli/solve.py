"""`inarow solve`, `inarow check` and `inarow analyse`."""

import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from inarow.cli.options import CertificateOption, ForceFlag, OwnLearner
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


def analyse(
    games: Annotated[
        list[str],
        Argument(metavar="FILE|MOVES", help="A file of games, or moves, as in h8 i9 or 4453."),
    ],
    game: Annotated[
        str | None,
        Option(
            "--game",
            metavar="GAME",
            help="As in 5x5, connect4 or gomoku, or a YAML file of own patterns.",
            show_default="the one that the file names, else a checkpoint's own, else 3x3",
        ),
    ] = None,
    player: Annotated[
        str | None,
        Option(
            "--player",
            metavar="PLAYER",
            help="Who estimates what is not proven.",
            show_default="search:100:pretrained:gomoku-longer on five in a row, else mcts:2000",
        ),
    ] = None,
    max_nodes: Annotated[
        float | None,
        Option(help="For each position.", show_default="5e6; on more than 64 cells, 1e6"),
    ] = None,
    learner: OwnLearner = None,
    json: JsonFlag = False,
) -> None:
    """Go through games: each move's value, the best move and its line, and the mistakes."""
    from inarow.cli import analysis

    options = {"game": game, "player": player, "max_nodes": max_nodes, "learner": learner}
    analysis.show(" ".join(games), options, as_json=json)
