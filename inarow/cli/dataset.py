"""`inarow dataset`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from inarow import defaults
from inarow.cli.evaluation import Seed, count_option
from inarow.cli.output import JsonFlag, print_json, status_display, stdout


def dataset(
    game: Annotated[str, Argument(help="As in 4x4 or connect4, or a YAML file of own patterns.")],
    out: Annotated[Path, Option(metavar="FILE.npz", help="Where to write the arrays.")],
    sample: Annotated[
        int | None, count_option("Take only this many positions.", show_default="all")
    ] = None,
    seed: Seed = 0,
    max_nodes: Annotated[int, count_option("The solver's budget for a move.")] = defaults.MAX_NODES,
    as_json: JsonFlag = False,
) -> None:
    """Write positions with their exact values, for supervised baselines and probes."""
    from inarow.evaluation.dataset import dataset

    with status_display() as status:
        data = dataset(game, out, sample=sample, seed=seed, max_nodes=max_nodes, status=status)
    if as_json:
        described = {"game": data.game, "path": str(out), "positions": len(data)}
        print_json(described | {"exhaustive": data.exhaustive, "unsolved": data.unsolved})
    else:
        stdout.print(f"{data}\nWritten to {out}", soft_wrap=True)
