"""The `inarow` command. Each subcommand imports what it needs when it runs, to start quickly."""

import io
import sys
from collections.abc import Sequence

import typer

from inarow import __version__
from inarow.cli import evaluation, inspection, play, solve, sweep, train
from inarow.errors import InputError, plain_notices, printable

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # with rich, the help shows each flag as taking a <bool>
)
app.command()(train.train)
app.command("eval")(evaluation.evaluate)
app.command()(evaluation.audit)
app.command()(evaluation.compare)
app.command()(inspection.info)
app.command()(inspection.rules)
app.command()(inspection.export)
app.command(context_settings={"ignore_unknown_options": True})(solve.solve)  # as in ---/-x-/---
app.command()(solve.check)
app.command()(solve.analyse)
app.command()(play.play)
app.command()(play.serve)
app.command()(play.engine)
app.command()(sweep.sweep)
app.command()(evaluation.dataset)


@app.callback(invoke_without_command=True)
def _options(version: bool = typer.Option(False, "--version", help="Show the version.")) -> None:
    """Train rules-blind learners on tic-tac-toe and its relatives, and prove how good they are."""
    if version:
        print(__version__)
        raise typer.Exit


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. A user's mistake ends in a short message and exit status 2."""
    for stream in sys.stdin, sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper) and stream.errors != "replace":
            stream.reconfigure(errors="replace")  # a code page lacks most characters
    try:
        with plain_notices():
            app(arguments, prog_name="inarow")
    except (InputError, OSError) as error:
        print(printable(f"Error: {error}"), file=sys.stderr)
        sys.exit(2)


def pbrain() -> None:
    """`inarow engine`, under the kind of name that Gomocup managers look for."""
    main(["engine", *sys.argv[1:]])
