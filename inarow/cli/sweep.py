"""`inarow sweep`."""

import signal
import sys
from contextlib import redirect_stdout
from itertools import takewhile
from os.path import isfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from inarow.cli.options import AtOption, ForceFlag, LastFlag
from inarow.cli.output import JsonFlag, print_json, status_display, stderr, stdout

if TYPE_CHECKING:
    from inarow.sweeps.plan import Trial
    from inarow.sweeps.sweep import SweepResult


def sweep(
    words: Annotated[
        list[str],
        Argument(
            metavar="CONFIG... [KEY=A,B,C]...",
            help="YAML files or presets, each trained with every combination of the values.",
        ),
    ],
    seeds: Annotated[int, Option(metavar="N", help="Seeds for each combination.")] = 1,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The sweep's folder; by default under runs/.")
    ] = None,
    workers: Annotated[
        int | None, Option(metavar="N", help="The most trials at once; by default, all that fit.")
    ] = None,
    address: Annotated[
        str | None, Option(metavar="HOST:PORT", help="Train on this Ray cluster, or on 'auto'.")
    ] = None,
    cpus: Annotated[
        float | None,
        Option(metavar="N", help="Ray CPUs for a trial; by default 1, or its threads."),
    ] = None,
    gpus: Annotated[float, Option(metavar="N", help="Ray GPUs for a trial.")] = 0,
    no_report: Annotated[bool, Option("--no-report", help="Skip the comparison.")] = False,
    last: LastFlag = True,
    at: AtOption = None,
    force: ForceFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Train a grid of settings times seeds and compare the runs. A rerun finishes what is left."""
    from inarow.sweeps import sweep as sweeps

    configs = [words[0], *takewhile(_names_a_config, words[1:])]
    try:
        with redirect_stdout(sys.stderr), status_display() as status:  # Ray prints its news
            result = sweeps.sweep(
                [*configs],
                words[len(configs) :],
                seeds=seeds,
                out=out,
                workers=workers,
                address=address,
                cpus=cpus,
                gpus=gpus,
                report=not no_report,
                last=last,
                at=at,
                force=force,
                progress=_print_ending,
                status=status,
            )
    except KeyboardInterrupt as stop:
        stderr.print("Stopped. Run the same command to continue.")
        raise Exit(128 + getattr(stop, "signal_number", signal.SIGINT)) from None
    if as_json:
        trials = [vars(trial) | {"path": str(trial.path)} for trial in result.trials]
        reports = [str(folder / "report.html") for folder in result.reports]
        print_json({"path": str(result.path), "trials": trials, "reports": reports})
    else:
        _print_summary(result)
    raise Exit(1 if result.failed else 0)


def _names_a_config(word: str) -> bool:
    """Rather than a setting, or a key whose values were forgotten."""
    from inarow.storage.config import Config

    return isfile(word) or not ("=" in word or word.partition(".")[0] in Config.model_fields)


def _print_ending(trial: "Trial", ended: int, total: int) -> None:
    outcome = f"failed. {trial.error}" if trial.error else "finished"
    stderr.print(f"[{ended}/{total}] {trial.path} {outcome}", soft_wrap=True)


def _print_summary(result: "SweepResult") -> None:
    from inarow.cli.evaluation_output import print_comparison, print_report_path

    for folder, comparison in result.reports.items():
        print_comparison(comparison)
        print_report_path(folder)
    total = len(result.trials)
    finished = f"{total - len(result.failed)} of {total} trials finished in {result.path}"
    stdout.print(finished, soft_wrap=True)
    for trial in result.failed:
        stdout.print(f"Failed: {trial.path}: {str(trial.error).splitlines()[-1]}", soft_wrap=True)
