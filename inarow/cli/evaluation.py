"""`inarow eval`, `inarow audit`, `inarow compare` and `inarow dataset`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Exit, Option

from inarow.cli.options import (
    AtOption,
    CertificateOption,
    ForceFlag,
    GameOption,
    LastFlag,
    OwnLearner,
    whole_number,
)
from inarow.cli.output import JsonFlag, print_json, status_display, stderr, stdout
from inarow.errors import InputError
from inarow.inputs import defaults
from inarow.interrupts import Interrupted

_PLAYERS = "A run folder, a checkpoint, pretrained:3x3, minimax:hard, py:module:name and so on."


def count_option(help: str, **more: Any) -> Any:
    return Option(parser=whole_number, metavar="N", help=help, **more)


OnePlayer = Annotated[str, Argument(metavar="PLAYER", help=_PLAYERS)]
Seed = Annotated[int, Option(min=0, metavar="N", help="For all that is random.")]
Budget = Annotated[
    int, count_option("The most positions that a player scores for one seat's verdict.")
]
Actions = Annotated[
    Literal["cells", "columns"] | None,
    Option(help="What a py: player answers with, unless it says so itself.", show_default="cells"),
]
IllegalMoves = Annotated[
    Literal["lose", "raise"], Option(help="Whether one forfeits its game, or ends the command.")
]
Threads = Annotated[
    int | None, count_option("For our networks and searches.", show_default="all cores")
]
OpeningFile = Annotated[
    Path | None,
    Option(metavar="FILE", help="Play these openings, each from both seats: text, .sgf and more."),
]
CountFlag = Annotated[
    bool, Option("--count", help="Count the end positions of all lines that refute a player.")
]


def evaluate(
    player: OnePlayer,
    game: GameOption = None,
    against: Annotated[
        list[str] | None,
        Option(
            metavar="PLAYER",
            help="An opponent; give it once for each.",
            show_default="random, the minimax levels and perfect",
        ),
    ] = None,
    games: Annotated[
        int | None,
        count_option(
            "For each opponent and seat.",
            show_default=f"{defaults.GAMES}; with --sprt, up to {defaults.SPRT_GAMES:,}",
        ),
    ] = None,
    sprt: Annotated[
        str | None,
        Option(
            metavar="ELO0,ELO1",
            help="Stop once a sequential test decides between these Elo differences, as in 0,30.",
        ),
    ] = None,
    opening_moves: Annotated[
        int | None,
        count_option(
            "Random moves that begin each game.",
            show_default="2 between deterministic players or engines, and with --all; else 0",
        ),
    ] = None,
    opening_file: OpeningFile = None,
    save_games: Annotated[
        Path | None, Option(metavar="FILE", help="Write the games: .jsonl, .sgf, .psq or .txt.")
    ] = None,
    force: ForceFlag = False,
    seed: Seed = 0,
    all_checkpoints: Annotated[
        bool, Option("--all", help="Compare all checkpoints of a run, and write a report.")
    ] = False,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="With --all, the report's folder.", show_default="RUN/report"),
    ] = None,
    learner: OwnLearner = None,
    actions: Actions = None,
    illegal_moves: IllegalMoves = "lose",
    threads: Threads = None,
    as_json: JsonFlag = False,
) -> None:
    """Play a player against others in both seats."""
    from inarow.cli import evaluation_output as output
    from inarow.evaluation.gauntlet import evaluate

    more: dict[str, Any] = {
        "seed": seed,
        "learner": learner,
        "actions": actions,
        "threads": threads,
    }
    more |= {"opening_file": opening_file, "illegal_moves": illegal_moves, "force": force}
    if opening_moves is not None:
        more["opening_moves"] = opening_moves
    if all_checkpoints and (save_games or sprt is not None):
        raise InputError("--save-games and --sprt do not go with --all.")
    if all_checkpoints:
        folder = out or Path(player).expanduser() / "report"
        players = [player, *(against or [])]
        more["openings"] = defaults.GAMES if games is None else games
        _compare(players, game, folder, as_json, all_checkpoints=True, **more)
        return
    if out:
        raise InputError("--out is for the report that --all writes.")
    more |= {"against": against or (), "games": games, "sprt": sprt, "save_games": save_games}
    _run(partial(evaluate, player, game, **more), print_json if as_json else output.print_matches)


def audit(
    player: OnePlayer,
    game: GameOption = None,
    start: Annotated[
        str | None,
        Option(metavar="POSITION", help="Audit from here.", show_default="the empty board"),
    ] = None,
    count: CountFlag = False,
    tolerance: Annotated[
        float, Option(help="A proof also follows every move scored within this of the best.")
    ] = defaults.TOLERANCE,
    budget: Budget = defaults.BUDGET,
    sample: Annotated[
        int | None,
        count_option(
            "The most positions to measure accuracy on.",
            show_default=f"{defaults.ACCURACY_POSITIONS}, or all of a file",
        ),
    ] = None,
    positions: Annotated[
        Path | None,
        Option(metavar="FILE", help="Measure accuracy on these positions, one to a line."),
    ] = None,
    max_nodes: Annotated[
        int, count_option("The solver's budget for a position.")
    ] = defaults.MAX_NODES,
    max_calls: Annotated[
        int | None, count_option("The most positions that the player is asked about in all.")
    ] = None,
    answers: Annotated[
        Path | None,
        Option(metavar="FILE", help="Keep its answers here, so that a rerun asks less."),
    ] = None,
    mistakes: Annotated[
        Path | None, Option(metavar="FILE", help="Write its wrong moves here, for --positions.")
    ] = None,
    certificate: CertificateOption = None,
    force: ForceFlag = False,
    seed: Seed = 0,
    learner: OwnLearner = None,
    actions: Actions = None,
    illegal_moves: IllegalMoves = "lose",
    threads: Threads = None,
    as_json: JsonFlag = False,
) -> None:
    """Prove that no opponent beats a player, or show the shortest game that does."""
    from inarow.cli import evaluation_output as output
    from inarow.evaluation import auditing
    from inarow.loading.source import game_for, resolve

    source = resolve(player)
    chosen = game_for([source], game)
    limits: dict[str, Any] = {"budget": budget, "sample": sample, "max_nodes": max_nodes}
    limits |= {"count": count, "tolerance": tolerance, "actions": actions, "threads": threads}
    limits |= {"start": start, "positions": positions, "illegal_moves": illegal_moves}
    limits |= {"max_calls": max_calls, "answers": answers, "mistakes": mistakes, "force": force}
    limits |= {"certificate": certificate}
    show = print_json if as_json else partial(output.print_audit, player, chosen)
    _run(partial(auditing.audit, source, chosen, seed=seed, learner=learner, **limits), show)


def compare(
    players: Annotated[
        list[str], Argument(metavar="PLAYER...", help=f"{_PLAYERS} A folder of runs enters each.")
    ],
    game: GameOption = None,
    out: Annotated[Path, Option(metavar="DIR", help="The report's folder.")] = Path("runs/report"),
    force: ForceFlag = False,
    openings: Annotated[
        int, count_option("The most openings; every pair plays each from both seats.")
    ] = defaults.OPENINGS,
    opening_moves: Annotated[
        int, count_option("Random moves in an opening.")
    ] = defaults.OPENING_MOVES,
    opening_file: OpeningFile = None,
    last: LastFlag = True,
    at: AtOption = None,
    count: CountFlag = False,
    budget: Budget = defaults.BUDGET,
    seed: Seed = 0,
    learner: OwnLearner = None,
    actions: Actions = None,
    illegal_moves: IllegalMoves = "lose",
    threads: Threads = None,
    as_json: JsonFlag = False,
) -> None:
    """Rate and audit players beside minimax, and write an HTML report."""
    options: dict[str, Any] = {"openings": openings, "opening_moves": opening_moves, "seed": seed}
    options |= {"count": count, "budget": budget, "learner": learner, "actions": actions}
    options |= {"opening_file": opening_file, "illegal_moves": illegal_moves, "threads": threads}
    _compare(players, game, out, as_json, last=last, at=at, force=force, **options)


def dataset(
    game: Annotated[str, Argument(help="As in 4x4 or connect4, or a YAML file of own patterns.")],
    out: Annotated[Path, Option(metavar="FILE.npz", help="Where to write the arrays.")],
    force: ForceFlag = False,
    sample: Annotated[
        int | None, count_option("Take only this many positions.", show_default="all")
    ] = None,
    seed: Seed = 0,
    max_nodes: Annotated[int, count_option("The solver's budget for a move.")] = defaults.MAX_NODES,
    player: Annotated[
        str | None, Option("--player", metavar="PLAYER", help="Write its self-play, on any game.")
    ] = None,
    games: Annotated[
        int | None, count_option("Of that self-play.", show_default=str(defaults.GAMES))
    ] = None,
    opening_moves: Annotated[
        int | None,
        count_option("Random moves that begin each.", show_default="enough to make them differ"),
    ] = None,
    learner: OwnLearner = None,
    actions: Actions = None,
    as_json: JsonFlag = False,
) -> None:
    """Write positions with their exact values, or a player's self-play, to train or probe with."""
    from inarow.evaluation.datasets.dataset import dataset

    options: dict[str, Any] = {"sample": sample, "seed": seed, "max_nodes": max_nodes}
    options |= {"player": player, "games": games, "opening_moves": opening_moves}
    options |= {"learner": learner, "actions": actions}
    with status_display() as status:
        data = dataset(game, out, force=force, status=status, **options)
    if as_json:
        about = {name: value for name, value in vars(data).items() if name not in data.ARRAYS}
        print_json({"game": data.game, "path": str(out), "positions": len(data)} | about)
    else:
        stdout.print(f"{data}\nWritten to {out}", soft_wrap=True)


def _compare(players: list[str], game: str | None, out: Path, as_json: bool, **more: Any) -> None:
    from inarow.cli import evaluation_output as output
    from inarow.evaluation import comparison

    show = print_json if as_json else output.print_comparison
    _run(partial(comparison.compare, players, game, out=out, **more), show)
    if not as_json:
        output.print_report_path(out)


def _run(work: Callable[..., object], show: Callable[[Any], None]) -> None:
    """Show the results of `work`, or those that it had when it was stopped."""
    try:
        with status_display() as status:
            results = work(status=status)
    except BaseException as stop:
        if finished := getattr(stop, "results", None):
            stderr.print("Stopped. These are the results so far.")
            show(finished)
        if isinstance(stop, Interrupted):
            raise Exit(128 + stop.signal_number) from None
        raise
    show(results)
