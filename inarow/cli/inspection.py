"""`inarow info`, `inarow rules` and `inarow export`."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rich.columns import Columns
from rich.table import Column, Table
from rich.text import Text
from typer import Argument, Option

from inarow.cli.options import ForceFlag, GameOption, OwnLearner
from inarow.cli.output import JsonFlag, print_json, status_display, stdout

if TYPE_CHECKING:
    from inarow.game.definition import Game

Trained = Annotated[
    str, Argument(metavar="PLAYER", help="A run folder, a checkpoint, or pretrained:3x3.")
]


def info(player: Trained, as_json: JsonFlag = False) -> None:
    """Show what a checkpoint says of itself: its game, its training, and what helped it."""
    from inarow.evaluation.labels import parent_in_words, training_of
    from inarow.evaluation.wording import number, seconds
    from inarow.loading import inspection
    from inarow.loading.source import resolve

    told = inspection.info(source := resolve(player))
    if as_json:
        return print_json(told)
    config, game, training = told["config"], told["game"], training_of(source)
    roles = {"picked this checkpoint": "picked_by_solver", "stopped the run": "stopped_by_solver"}
    rows = {
        "game": game if isinstance(game, str) else game["name"],
        "learner": ", ".join(filter(None, [told["learner"], config["learner"].get("network")])),
        "training": f"{told['step']:,} steps, {told['games']:,} games, {seconds(told['seconds'])}",
        "exploiter's positions": number(told["exploiter_positions"]),
        "trained by": f"inarow {told['version']}",
        "seed": str(config.get("seed", 0)),
        "knowledge": ", ".join(told["knowledge"]),
        "help": ", ".join(told["help"]),
        "opponents": ", ".join(f"{name}: {n}" for name, n in config.get("opponents", {}).items()),
        "forced openings": training and training.openings_in_words(),
        "started from": told["parent"] and parent_in_words(told["parent"]),
        "the audit": " and ".join(role for role in roles if told[roles[role]]) or "chose nothing",
        "file": told["path"],
    }
    table = Table.grid(Column(style="dim"), Column(overflow="fold"), padding=(0, 2))
    for name, value in rows.items():
        table.add_row(name, value or "none")
    stdout.print(table)


def rules(player: Trained, learner: OwnLearner = None, as_json: JsonFlag = False) -> None:
    """Draw the patterns that a learner worked out from the results of its games."""
    from inarow.agents.rule_finding.found_rules import examples_of, shapes_of
    from inarow.evaluation.wording import counted
    from inarow.game.text.titles import title_of
    from inarow.loading import inspection
    from inarow.loading.source import checkpoint_of, resolve

    with status_display():
        found = inspection.rules(source := resolve(player), learner=learner)
    if as_json:
        return print_json(found)
    game = checkpoint_of(source).game
    drawn = [
        _grid(game.shape, pattern) + Text(f"\n{counted(places, 'place')}")
        for pattern, places in examples_of(found.patterns, game.columns)
    ]
    stdout.print(Columns(drawn, padding=(1, 3)))
    shapes = counted(len(shapes_of(found.patterns, game.columns)), "shape")
    stdout.print(f"\nPatterns found: {len(found.patterns)}, in {shapes}.", end=" ")
    stdout.print(f"Completing one {'loses' if found.misere else 'wins'}.", end=" ")
    stdout.print("A move opens the cell above it." if found.gravity else "Every free cell is open.")
    missing, wrong = {*game.patterns} - {*found.patterns}, {*found.patterns} - {*game.patterns}
    stdout.print(f"Beside the real {title_of(game)}: {len(missing)} missing, {len(wrong)} wrong.")
    _print_faults(game, "Missing", sorted(missing))
    _print_faults(game, "Wrong", sorted(wrong))


def _print_faults(game: "Game", fault: str, patterns: Sequence[Sequence[int]]) -> None:
    from inarow.agents.rule_finding.found_rules import examples_of
    from inarow.evaluation.wording import cells

    for pattern, places in examples_of(patterns, game.columns):
        is_idle = any({*smaller} < {*pattern} for smaller in game.patterns)
        note = ", which contains a smaller pattern and so changes nothing" * is_idle
        more = f", and {places - 1:,} more of that shape" * (places > 1)
        stdout.print(f"{fault}: {cells(game, pattern)}{note}{more}.")


def export(
    player: Trained,
    out: Annotated[Path, Option(metavar="FILE.onnx", help="Where to write the network.")],
    game: GameOption = None,
    force: ForceFlag = False,
    learner: OwnLearner = None,
    as_json: JsonFlag = False,
) -> None:
    """Write a checkpoint's network as ONNX, to play it without inarow."""
    from inarow.loading import networks

    # torch's exporter warns of packages that no network of ours needs, and of its own code.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore", category=FutureWarning), status_display():
        path = networks.export(player, out, game, force=force, learner=learner)
    if as_json:
        return print_json({"path": str(path)})
    stdout.print(f"Written to {path}", soft_wrap=True)


def _grid(shape: tuple[int, int], pattern: Sequence[int]) -> Text:
    rows, columns = shape
    marks = ["#" if cell in pattern else "." for cell in range(rows * columns)]
    grid = Text("\n".join(" ".join(marks[row * columns :][:columns]) for row in range(rows)))
    grid.highlight_regex("#", "bold cyan")
    grid.highlight_regex(r"\.", "dim")
    return grid
