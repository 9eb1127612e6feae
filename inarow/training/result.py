"""What a finished run returns, and how it reads in a terminal and in a notebook."""

from dataclasses import dataclass
from pathlib import Path

from inarow.evaluation.labels import Parent, had, parent_in_words
from inarow.evaluation.metrics import Row, matches_in, mean_rate
from inarow.evaluation.tables import Table, Tabular
from inarow.evaluation.wording import counted, interval, percent
from inarow.game.arrays import RESULT_NAMES, SEATS


@dataclass(frozen=True, repr=False, eq=False)
class TrainingResult(Tabular):
    """A finished run. As a path or a player, it stands for its best checkpoint."""

    path: Path  #: its folder
    checkpoint: Path  #: its best checkpoint
    best: Row  #: the metrics of that checkpoint
    last: Row  #: the metrics at the end
    warm_up_seconds: float  #: spent on loading and compiling, outside the run's `seconds`
    knowledge: tuple[str, ...]  #: what the learner got beyond grids, masks, moves and results
    help: tuple[str, ...]  #: what its training had beyond self-play and random moves
    init: str | None  #: the checkpoint that it started from
    advice: tuple[str, ...]  #: if it is not proven: how good it is, and what to try
    own_code: str | None = None  #: what `learner=` must permit; a result brings that along itself
    parent: Parent | None = None  #: what `init` was

    def table(self) -> Table:
        """The best checkpoint's matches, and a few sentences on it and the run."""
        rows = []
        for opponent, seat in matches_in(self.best):
            match = f"eval/{opponent}/{seat}"
            rates = (percent(self.best[f"{match}/{name}_rate"]) for name in RESULT_NAMES.values())
            rows.append([opponent, seat, *rates, str(self.best.get(f"{match}/distinct_games", ""))])
        header = ["opponent", "seat", *RESULT_NAMES.values(), "distinct games"]
        return Table(
            header, rows, [*self._summary(), *self.advice, f"Checkpoint: {self.checkpoint}"]
        )

    def __fspath__(self) -> str:
        return str(self.checkpoint)

    def _summary(self) -> list[str]:
        best, last = self.best, self.last
        at_best = ": ".join(filter(None, [f"step {best['step']:,}", standing(best)]))
        total, positions = last.get("time/total_seconds"), last.get("exploiter/positions")
        lines = [
            f"Trained for {last['step']:,} steps, {last['games']:,} games, "
            f"in {last['seconds']:.1f} s."
            + (f" With evaluation and audits, it took {total:.1f} s." if total else "")
            + (f" The exploiter also visited {positions:,} positions." if positions else ""),
            had(self.knowledge, self.help)
            + (f" Started from {parent_in_words(self.parent)}." if self.parent else ""),
            f"Best checkpoint, at {at_best}.",
        ]
        if "proof/first/step" in last:
            first, since = last["proof/first/step"], last.get("proof/since/step")
            lasting = "but not at the end" if since is None else f"proven ever since step {since:,}"
            when = f"step {first:,} ({last['proof/first/seconds']:.2f} s of training)"
            if last.get("proof/first/at_most"):
                when += " or sooner, as earlier audits were skipped or undecided"
            lines.append(f"First proven at {when}; {lasting}.")
        return lines


def standing(row: Row) -> str:
    """One evaluation's accuracy and verdicts, in a few words."""
    parts = []
    if "accuracy/overall" in row:
        parts.append(f"accuracy {percent(row['accuracy/overall'])}{_limits_of_accuracy(row)}")
    for seat in SEATS:
        if row.get(f"audit/{seat}/proven"):
            parts.append(f"{seat} proven")
        elif failures := row.get(f"audit/{seat}/failures"):
            parts.append(f"{seat} fails {failures:,} {'way' if failures == 1 else 'ways'}")
        elif f"audit/{seat}/proven" in row:
            parts.append(f"{seat} not proven")
        elif "audit/proven" in row:
            parts.append(f"{seat} is lost anyway")
    return ", ".join(parts)


def progress_in_words(row: Row) -> str:
    """One evaluation's results against the last opponent, and its `standing`."""
    parts = [standing(row)]
    if "tree/positions" in row:
        wrong = (
            f" with {counted(row['tree/mistakes'], 'mistake')}" if row["tree/passes"] > 1 else ""
        )
        parts.append(f"a tree of {counted(row['tree/positions'], 'position')}{wrong}")
    for opponent, _ in matches_in(row)[-1:]:
        won, tied = (percent(mean_rate(row, result, opponent), 0) for result in ("win", "tie"))
        parts.insert(0, f"wins {won} and ties {tied} against {opponent}")
    return ", ".join(filter(None, parts))


def _limits_of_accuracy(row: Row) -> str:
    limits = (
        [interval((row["accuracy/low"], row["accuracy/high"]))] if "accuracy/low" in row else []
    )
    if unsolved := row.get("accuracy/unsolved"):
        limits.append(f"{unsolved:,} positions unsolved")
    return f" ({'; '.join(limits)})" if limits else ""
