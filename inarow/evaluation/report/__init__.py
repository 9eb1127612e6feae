"""A comparison as files: one self-contained HTML page, CSV tables and figures."""

import base64
from functools import partial
from pathlib import Path

import jinja2

import inarow
from inarow.evaluation import wording
from inarow.evaluation.labels import Training, parent_in_words
from inarow.evaluation.ratings.curves import RunsByConfig
from inarow.evaluation.ratings.standings import Comparison, Standing
from inarow.evaluation.report.plots import FORMATS, draw_plots
from inarow.evaluation.report.sheets import write_sheets
from inarow.game.board import Board
from inarow.game.notation import parse_position
from inarow.game.titles import title_of
from inarow.inputs.defaults import GAMES
from inarow.storage.files import write_atomically

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def write_report(comparison: Comparison, configs: RunsByConfig, folder: Path) -> None:
    """Write `report.html` and the files that go with it into `folder`, which exists."""
    write_sheets(comparison, configs, folder)
    embedded = {}
    for name, files in draw_plots(comparison).items():
        for suffix in FORMATS:
            if files:
                write_atomically(folder / f"{name}.{suffix}", files[suffix])
            else:  # an earlier report's figure must not pass for one of this report
                (folder / f"{name}.{suffix}").unlink(missing_ok=True)
        if files:
            embedded[name] = "data:image/svg+xml;base64," + base64.b64encode(files["svg"]).decode()
    page = _TEMPLATES.get_template("page.html").render(
        comparison=comparison,
        game=comparison.game,
        title=title_of(comparison.game),
        figures=embedded,
        trained=_trained_by_config(comparison),
        board_after=Board(comparison.game).play_all,
        board_at=partial(parse_position, comparison.game),
        level_games=GAMES,
        say=wording,
        span=_span,
        audit_role=_audit_role,
        parent_in_words=parent_in_words,
        version=inarow.__version__,
    )
    write_atomically(folder / "report.html", page.encode(errors="replace"))


def _trained_by_config(comparison: Comparison) -> dict[str, list[Standing]]:
    trained: dict[str, list[Standing]] = {}
    for player in comparison.players:
        if player.training:
            trained.setdefault(player.config or player.name, []).append(player)
    return trained


def _span(trainings: list[Training], count: str) -> str:
    known = {getattr(training, count) for training in trainings} - {None}
    ends = sorted({min(known), max(known)}) if known else [None]
    return " to ".join(map(wording.number, ends))


def _audit_role(trainings: list[Training]) -> str:
    counts = {
        "picked": sum(training.picked_by_solver for training in trainings),
        "stopped": sum(training.stopped_by_solver for training in trainings),
    }
    roles = [f"{role} {count} of {len(trainings)}" for role, count in counts.items() if count]
    return ", ".join(roles) or "neither picked nor stopped"
