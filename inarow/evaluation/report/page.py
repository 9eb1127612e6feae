"""The report's page, which is written together with its tables and figures."""

import base64
from functools import partial
from pathlib import Path

import jinja2

import inarow
from inarow.evaluation import wording
from inarow.evaluation.labels import Training, parent_in_words
from inarow.evaluation.ratings.curves import RunsByConfig
from inarow.evaluation.ratings.standings import Comparison, Standing
from inarow.evaluation.report.folder import PAGE, replace_report
from inarow.evaluation.report.latex import as_latex
from inarow.evaluation.report.plots import draw_plots
from inarow.evaluation.report.sheets import sheets_of
from inarow.game.board import Board
from inarow.game.text.notation import parse_position
from inarow.game.text.titles import title_of
from inarow.inputs.defaults import GAMES

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def write_report(comparison: Comparison, configs: RunsByConfig, folder: Path) -> None:
    """Write `report.html` and the files that go with it into `folder`, which exists."""
    files, embedded = sheets_of(comparison, configs), {}
    files["players.tex"] = as_latex(comparison.table(), words=5)
    if comparison.groups:
        files["configs.tex"] = as_latex(comparison.config_table(), words=3)
    for name, formats in draw_plots(comparison).items():
        files |= {f"{name}.{suffix}": content for suffix, content in formats.items()}
        if svg := formats.get("svg"):
            embedded[name] = "data:image/svg+xml;base64," + base64.b64encode(svg).decode()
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
    replace_report(folder, files | {PAGE: page.encode(errors="replace")})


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
