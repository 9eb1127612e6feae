"""Where commands write: reports to standard output, progress and notices to standard error."""

import dataclasses
import json
from typing import Annotated, Any

import typer
from rich.console import Console

# Names come from users, so neither console reads markup.
stdout = Console(markup=False, highlight=False, emoji=False)
stderr = Console(markup=False, highlight=False, emoji=False, stderr=True)

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON alone on standard output.")]


def print_json(report: Any) -> None:
    """Print plain data, which may hold dataclasses, as one line."""
    print(json.dumps(report, default=dataclasses.asdict, allow_nan=False), flush=True)
