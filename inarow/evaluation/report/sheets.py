"""A comparison's numbers as CSV, unrounded."""

import csv
import io
from collections.abc import Iterator
from dataclasses import asdict, fields
from typing import Any, TypeAlias

from inarow.evaluation import wording
from inarow.evaluation.labels import Training, parent_in_words
from inarow.evaluation.ratings.curves import COUNTERS, Curve, RunsByConfig
from inarow.evaluation.ratings.standings import Comparison, Group, Moment, Standing

Record: TypeAlias = dict[str, Any]


def sheets_of(comparison: Comparison, configs: RunsByConfig) -> dict[str, bytes]:
    """Each file that has any rows, by its name."""
    sheets: dict[str, list[Record]] = {
        "players.csv": [*map(_player_row, comparison.players)],
        "pairings.csv": [*map(asdict, comparison.pairings)],
        "configs.csv": [*map(_group_row, comparison.groups)],
        "curves.csv": [*_curve_rows(comparison)],
        "metrics.csv": [*_metric_rows(comparison, configs)],
    }
    return {name: _as_csv(records) for name, records in sheets.items() if records}


def _player_row(player: Standing) -> Record:
    row: Record = {"name": player.name, "source": player.source, "config": player.config}
    row |= _elo(player) | {"score": player.score}
    for seat, found in player.audit.seats.items():
        row |= {
            f"{seat}_{name}": getattr(found, name) for name in ("verdict", "value", "guaranteed")
        }
        row[f"{seat}_line"] = " ".join(map(str, found.line or ()))
        row[f"{seat}_failures"] = found.failures
        row[f"{seat}_exploitability"] = found.exploitability
        if measured := found.exploitability_at_least:
            names = (f"{seat}_exploitability_at_least{end}" for end in ("", "_low", "_high"))
            row |= zip(names, (measured.estimate, *measured.interval), strict=True)
        odds = player.audit.against_random[seat] or {}
        row |= {f"{seat}_{result}_against_random": chance for result, chance in odds.items()}
    report = player.audit.accuracy_report
    accuracy, (low, high) = report.player, report.interval or (None, None)
    row |= {"accuracy": accuracy.overall, "accuracy_low": low, "accuracy_high": high}
    row |= {"accuracy_positions": report.positions, "accuracy_unsolved": report.unsolved}
    row |= {f"accuracy_{stage}": share for stage, share in accuracy.stages.items()}
    row |= {"thrown_wins": accuracy.thrown_wins, "thrown_ties": accuracy.thrown_ties}
    row["illegal_rate"] = report.illegal_rate
    if training := player.training:
        row |= asdict(training)
        row |= _labels(training) | {"parent": training.parent and parent_in_words(training.parent)}
        row |= {
            "opponents": training.opponents_in_words(),
            "openings": training.openings_in_words(),
        }
    return row


def _group_row(group: Group) -> Record:
    row: Record = {"config": group.config, "seeds": group.seeds, "proven": group.proven}
    row |= {"accuracy": group.accuracy, **_labels(group)}
    row |= _elo(group)
    for name, when in ("first_proof", group.first_proof), ("lasting_proof", group.lasting_proof):
        row |= {f"{name}_{field.name}": getattr(when, field.name, None) for field in fields(Moment)}
    return row


def _curve_rows(comparison: Comparison) -> Iterator[Record]:
    labels = {group.config: _labels(group) for group in comparison.groups}
    for curve in comparison.curves:
        yield from (point | labels[curve.config] for point in _points(curve))
    for panel in comparison.match_curves:
        against = {"opening_moves": panel.opening_moves, "opponents_own_level": panel.level}
        for curve in panel.curves:
            yield from (point | labels[curve.config] | against for point in _points(curve))


def _points(curve: Curve) -> Iterator[Record]:
    for index, at in enumerate(curve.at):
        yield {
            "config": curve.config,
            "seeds": curve.seeds,
            "metric": curve.metric,
            "clock": curve.clock,
            "at": at,
            "interquartile_mean": curve.mean[index],
            "low": curve.low and curve.low[index],
            "high": curve.high and curve.high[index],
            "after_gap": index in curve.gaps,
        }


def _metric_rows(comparison: Comparison, configs: RunsByConfig) -> Iterator[Record]:
    """All that the runs logged, one number to a row."""
    for group in comparison.groups:
        for run, history in configs[group.config].items():
            about = {"config": group.config, "run": str(run.path), "seed": run.config.get("seed")}
            about |= _labels(group)
            for row in history:
                clocks = {clock: row.get(clock) for clock in COUNTERS}
                for metric, value in row.items():
                    if metric not in clocks:
                        yield about | clocks | {"metric": metric, "value": value}


def _elo(rated: Standing | Group) -> Record:
    low, high = rated.elo_interval or (None, None)
    return {"elo": rated.elo, "elo_low": low, "elo_high": high}


def _labels(trained: Training | Group) -> Record:
    return {"knowledge": wording.listed(trained.knowledge), "help": wording.listed(trained.help)}


def _as_csv(records: list[Record]) -> bytes:
    rows = [{key: _inert(value) for key, value in row.items()} for row in records]
    text = io.StringIO()
    writer = csv.DictWriter(text, dict.fromkeys(key for row in rows for key in row))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode(errors="replace")


def _inert(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value
