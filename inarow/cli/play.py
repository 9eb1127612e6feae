"""`inarow play`, `inarow serve` and `inarow engine`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from inarow.cli.options import GameOption, OwnLearner
from inarow.cli.output import stderr
from inarow.inputs.defaults import ENGINE, SECONDS

Seconds = Annotated[float, Option(help="The longest that a program may think about a move.")]


def play(
    game: GameOption = None,
    x: Annotated[
        str,
        Option(
            metavar="PLAYER",
            help="Moves first: human, minimax:easy, minimax:medium, minimax:hard, perfect, random, "
            "pretrained:3x3, a run folder or a checkpoint file.",
        ),
    ] = "human",
    o: Annotated[
        str | None,
        Option(
            metavar="PLAYER",
            help="Moves second.",
            show_default="minimax:medium if x is human, else human",
        ),
    ] = None,
    seconds: Seconds = SECONDS,
    seed: Annotated[int | None, Option(min=0, help="Repeat the programs' choices.")] = None,
    learner: OwnLearner = None,
) -> None:
    """Play in the terminal against a program or a friend, or watch two programs."""
    from inarow.cli import terminal

    terminal.play(game, x, o, seconds=seconds, seed=seed, learner=learner)


def serve(
    runs: Annotated[
        Path | None, Option(help="Offer the runs under this folder.", show_default="runs")
    ] = None,
    port: Annotated[int, Option(help="0 picks a free one.")] = 8000,
    host: Annotated[str, Option(help="0.0.0.0 lets in anyone on your network.")] = "127.0.0.1",
    seconds: Seconds = SECONDS,
    learner: OwnLearner = None,
) -> None:
    """Play and analyse games in the browser."""
    from inarow.web import server

    stderr.print("Starting. The first time, this compiles the search.", style="dim")
    server.serve(runs, port=port, host=host, seconds=seconds, learner=learner)


def engine(
    player: Annotated[
        str, Argument(help="A run folder, search:seconds=30:RUN, minimax:hard and so on.")
    ] = ENGINE,
    seconds: Annotated[
        float, Option(help="The time for a move, until the manager gives one.")
    ] = SECONDS,
    seed: Annotated[int | None, Option(min=0, help="Repeat the player's choices.")] = None,
    learner: OwnLearner = None,
) -> None:
    """Play five in a row for a Gomocup manager, on standard input and output."""
    from inarow.cli.engine import engine

    engine(player, seconds=seconds, seed=seed, learner=learner)
