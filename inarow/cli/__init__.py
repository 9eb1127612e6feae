"""The `inarow` command. Each subcommand imports what it needs when it runs, to start quickly."""

import sys
from collections.abc import Sequence

import typer

from inarow import __version__
from inarow.errors import InputError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback(invoke_without_command=True)
def _options(version: bool = typer.Option(False, "--version", help="Show the version.")) -> None:
    """Train rules-blind learners on tic-tac-toe and its relatives, and prove how good they are."""
    if version:
        print(__version__)
        raise typer.Exit


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. A user's mistake ends in a short message and exit status 2."""
    try:
        app(arguments, prog_name="inarow")
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
