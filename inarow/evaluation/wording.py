"""Results in words and figures, the same in the terminal and in the HTML report."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from inarow.game.definition import Game
from inarow.game.notation import cell_name

if TYPE_CHECKING:  # these use the words below to print themselves
    from inarow.evaluation.audit.accuracy import AccuracyReport
    from inarow.evaluation.audit.mistakes import Mistake
    from inarow.evaluation.labels import Labelled, Parent, Training
    from inarow.evaluation.matches import Match

NOTHING = "–"


def percent(share: float | None, digits: int = 1) -> str:
    """A share as a percentage that is never rounded to 0% or 100%: that gap is the point here.

    >>> percent(0.5), percent(1), percent(0.99999), percent(1e-9)
    ('50.0%', '100.0%', '>99.9%', '<0.1%')
    """
    if share is None:
        return NOTHING
    least = 10 ** -(digits + 2)
    if 0 < share < least:
        return f"<{least:.{digits}%}"
    return f">{1 - least:.{digits}%}" if 1 - least < share < 1 else f"{share:.{digits}%}"


def interval(ends: tuple[float, float] | None) -> str:
    """The ends of an interval of shares.

    >>> interval((0.786, 0.81))
    '78.6–81.0%'
    """
    return f"{100 * ends[0]:.1f}–{ends[1]:.1%}" if ends else NOTHING


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def seconds(duration: float) -> str:
    """A duration to at least two significant digits.

    >>> seconds(0.0421), seconds(3.14), seconds(1234.5)
    ('0.042 s', '3.1 s', '1,234 s')
    """
    digits = max(0, 1 - math.floor(math.log10(duration))) if duration > 0 else 0
    return f"{duration:,.{digits}f} s"


def number(value: float | None) -> str:
    return NOTHING if value is None else f"{round(value):,}"


def elo_interval(ends: tuple[float, float] | None) -> str:
    return "{} to {}".format(*map(round, ends)) if ends else NOTHING


def accuracy_positions(report: AccuracyReport) -> str:
    which = "the" if report.file else "all" if report.exhaustive else "a sample of"
    source = f" of {report.file}" * bool(report.file)
    left_out = f"; {report.unsolved:,} harder ones were past the solver's budget" * bool(
        report.unsolved
    )
    return (
        f"{which} {counted(report.positions, 'position')}{source} in which a mistake is possible "
        f"({report.won:,} won, {report.tied:,} tied{left_out})"
    )


def accuracy(report: AccuracyReport) -> str:
    within = f" (95%: {interval(report.interval)})" * bool(report.interval)
    return f"Accuracy {percent(report.player.overall)}{within} over {accuracy_positions(report)}."


def errors(report: AccuracyReport) -> str:
    """The figure that others publish, which counts the positions that allow no mistake too."""
    thrown = round(report.player.thrown_wins + report.player.thrown_ties)
    share = percent(thrown / report.solved if report.solved else None)
    return f"It errs in {thrown:,} of all {counted(report.solved, 'solved position')}: {share}."


def cells(game: Game, actions: Iterable[int], separator: str = " ") -> str:
    return separator.join(cell_name(game, action) for action in actions)


def mistake(game: Game, made: Mistake) -> str:
    return (
        f"Move {made.ply + 1}, {cell_name(game, made.played)}, turns a {made.before} into a "
        f"{made.after}. Right: {cells(game, made.right_moves, ', ')}."
    )


def listed(labels: Sequence[str] | None) -> str:
    """The labels of `knowledge` or `help`, which a player that was not trained does not have."""
    return NOTHING if labels is None else ", ".join(labels) or "none"


def parent(saved: Parent | None) -> str:
    return "{source} (step {step:,} on {game})".format(**saved) if saved else NOTHING


def labels(result: Labelled) -> list[str]:
    """A sentence on a trained player, and none on another."""
    if result.step is None:
        return []
    start = f" Started from {parent(result.parent)}." * bool(result.parent)
    return [f"At step {result.step:,}. {_had(result.knowledge, result.help)}{start}"]


def match_labels(matches: Sequence[Match]) -> list[str]:
    """Sentences on the player and its opponents, as far as they were trained."""
    sentences = [f"This player: {said}" for match in matches for said in labels(match)]
    for match in matches:
        if match.opponent_help is not None:
            had = _had(match.opponent_knowledge, match.opponent_help)
            sentences.append(f"Opponent {match.opponent}: {had}")
    return list(dict.fromkeys(sentences))


def _had(knowledge: Sequence[str] | None, help: Sequence[str] | None) -> str:
    return f"Knowledge: {listed(knowledge)}. Help: {listed(help)}."


def opponents(training: Training) -> str:
    """Each opponent's share of the games; where that moved, at the run's start and at its end."""
    weights = np.array([np.resize(weight, 2) for weight in training.opponents.values()], float)
    shares = weights / np.maximum(weights.sum(axis=0), 1e-300)
    named = [
        f"{name} {' to '.join(dict.fromkeys(f'{share:.0%}' for share in ends))}"
        for name, ends in zip(training.opponents, shares, strict=True)
        if ends.any()
    ]
    return ", ".join(named) or NOTHING


def openings(training: Training) -> str:
    share, plies = training.openings.get("share"), training.openings.get("plies")
    kinds = [f"up to {plies} random moves in {share:.0%} of games"] if share else []
    kinds += ["the exploiter's lines"] if np.any(training.opponents.get("exploiter", 0)) else []
    return "; ".join(kinds) or "none"


def steps(trainings: list[Training]) -> str:
    reached = [training.step for training in trainings]
    return " to ".join(f"{step:,}" for step in sorted({min(reached), max(reached)}))


def audit_role(trainings: list[Training]) -> str:
    counts = {
        "picked": sum(training.picked_by_solver for training in trainings),
        "stopped": sum(training.stopped_by_solver for training in trainings),
    }
    roles = [f"{role} {count} of {len(trainings)}" for role, count in counts.items() if count]
    return ", ".join(roles) or "neither picked nor stopped"
