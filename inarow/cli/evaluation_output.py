"""Matches, audits and comparisons for the terminal."""

from itertools import accumulate
from pathlib import Path

from rich.columns import Columns
from rich.text import Text

from inarow.cli.drawing import draw_board
from inarow.cli.output import plain_table, stdout
from inarow.evaluation import wording
from inarow.evaluation.audit.mistakes import WrongMove
from inarow.evaluation.audit.proof import SeatAudit
from inarow.evaluation.audit.result import Audit
from inarow.evaluation.matches import Match, Matches
from inarow.evaluation.ratings.standings import Comparison
from inarow.evaluation.wording import percent
from inarow.game.arrays import RESULT_NAMES, ResultName, Seat
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.text.notation import parse_position
from inarow.game.text.titles import title_of

_MISTAKES_DRAWN = 4
_STYLES = {"proven": "bold green", "refuted": "bold red", "unknown": "yellow", "vacuous": "dim"}


def print_matches(matches: Matches) -> None:
    table = plain_table(["opponent", "seat"], [*RESULT_NAMES.values(), "games", "distinct"])
    for match in matches:
        rates = (_rate(match, result) for result in RESULT_NAMES.values())
        counts = f"{match.games:,}", f"{match.distinct_games:,}"
        table.add_row(match.opponent, match.seat, *rates, *counts)
    both = plain_table(["both seats against"], ["score", "95%", "Elo", "95%"])
    for match in matches:
        if match.overall and match.seat == "x":
            both.add_row(match.opponent, *match.overall.figures())
    stdout.print(table, *[both] * bool(both.rows))
    _print_notes(matches.notes())
    stdout.print("Under each rate is its 95% interval, which rests on the distinct games.")
    if any(match.overall and match.overall.sprt == "undecided" for match in matches):
        stdout.print("To decide a test, give it more --games or openings, or bounds further apart.")
    if any(match.intervals is None and match.games > 1 for match in matches):
        stdout.print(
            "A row with one distinct game has no interval: the players repeated that game. To "
            "vary the games, add --opening-moves 2."
        )


def print_audit(name: str, game: Game, audit: Audit) -> None:
    start = parse_position(game, audit.start) if audit.start else Board(game)
    where = f", from {start}" * bool(audit.start)
    stdout.print(f"{name} on {title_of(game)}{where}", style="bold", soft_wrap=True)
    _print_notes(audit.labels_in_words())
    for seat, found in audit.seats.items():
        _print_seat(start, seat, found, audit.tolerance)

    report = audit.accuracy_report
    stdout.print(f"\nAccuracy over {report.tested_on()}:")
    table = plain_table([""], ["all", *report.player.stages, "wins thrown", "ties thrown"])
    for label, measured in {"this player": report.player, **report.baselines}.items():
        shares = map(percent, [measured.overall, *measured.stages.values()])
        table.add_row(
            label, *shares, f"{measured.thrown_wins:,.0f}", f"{measured.thrown_ties:,.0f}"
        )
    stdout.print(table)
    if report.interval:
        stdout.print(f"95% interval for this player: {wording.interval(report.interval)}")
    if report.file:
        stdout.print(report.errors_in_words())
    _print_notes(report.illegal_moves_in_words())
    if report.mistakes and not game.is_large:
        _print_mistakes(game, report.mistakes)
    for seat, odds in audit.against_random.items():
        if odds:
            stdout.print(f"Exact odds against random as {seat}: {wording.chances(odds)}")
    if audit.calls:
        stdout.print(audit.calls.in_words())


def _print_mistakes(game: Game, mistakes: list[WrongMove]) -> None:
    drawn = [
        Text(f"{one.in_words(game)}\n")
        + draw_board(parse_position(game, one.position), _marks(one), one.right_moves)
        for one in mistakes[:_MISTAKES_DRAWN]
    ]
    rest = " --mistakes FILE writes them all." * (len(mistakes) > len(drawn))
    stdout.print(f"Mistakes, with ! for the move played and <*> for the right ones.{rest}")
    stdout.print("", Columns(drawn, padding=(1, 3)), "", sep="")


def _marks(mistake: WrongMove) -> dict[int, str]:
    played = {} if mistake.played is None else {mistake.played: "!"}
    return dict.fromkeys(mistake.right_moves, "*") | played


def print_comparison(comparison: Comparison) -> None:
    header, rows, notes = comparison.table()
    _print_labelled(header, rows)
    _print_notes(notes)
    if comparison.groups:
        header, rows, _ = comparison.config_table()
        _print_labelled(header, rows)


def print_report_path(folder: Path) -> None:
    stdout.print(f"Report: {folder / 'report.html'}", soft_wrap=True)


def _print_labelled(header: list[str], rows: list[list[str]]) -> None:
    """Names, their two labels and their figures: in one table, or two in a narrow terminal."""
    whole = plain_table(header[:3], header[3:])
    labels, figures = plain_table(header[:3], []), plain_table(header[:1], header[3:])
    for name, knowledge, help, *rest in rows:
        styled = [Text(cell, _STYLES.get(cell, "")) for cell in rest]
        whole.add_row(name, knowledge, help, *styled)
        figures.add_row(name, *styled)
        if help != wording.NOTHING:
            labels.add_row(name, knowledge, help)
    whole.width = stdout.measure(whole, options=stdout.options.update_width(10_000)).maximum
    if whole.width <= stdout.width or not stdout.is_terminal:
        stdout.print(whole, crop=False)
    else:
        stdout.print(*[labels] * bool(labels.rows), figures)


def _print_notes(notes: list[str]) -> None:
    for note in notes:
        stdout.print(note, soft_wrap=True)


def _print_seat(start: Board, seat: Seat, found: SeatAudit, tolerance: float) -> None:
    stdout.print(
        Text.assemble(
            f"\nAs {seat}: ", (found.verdict, _STYLES[found.verdict]), f". {found.reason}"
        )
    )
    facts = [f"value {found.value or 'unknown'}", f"guaranteed {found.guaranteed or 'unknown'}"]
    if found.positions:
        facts += [
            f"{wording.counted(found.positions, 'position')} scored",
            f"tolerance {tolerance:g}",
        ]
    stdout.print(", ".join(facts), style="dim")
    if said := found.exploitability_in_words():
        stdout.print(said)
    if found.line and start.game.is_large:
        stdout.print("", draw_board(start.play_all(found.line)), "", sep="\n")
        stdout.print(f"Moves: {wording.cells(start.game, found.line)}", soft_wrap=True)
    elif found.line:
        stdout.print("", Columns(_line_boards(start, found), padding=(1, 3)), "", sep="")
        for mistake in found.mistakes:
            stdout.print(mistake.in_words(start.game))
        if found.failures:
            stdout.print(f"End positions short of the value: {found.failures:,}.")


def _line_boards(start: Board, found: SeatAudit) -> list[Text]:
    """A board after each move. Beside a mistake, the right moves get a `*`."""
    right = {mistake.ply: mistake.right_moves for mistake in found.mistakes}
    _, *boards = accumulate(found.line or [], Board.play, initial=start)
    drawn = []
    for ply, (action, board) in enumerate(zip(found.line or [], boards, strict=True)):
        title = Text(f"{ply + 1}. {wording.cells(start.game, [action])}")
        if ply in right:
            title = Text(f"{title} mistake", _STYLES["refuted"])
        marked = right.get(ply, [])
        drawn.append(title + Text("\n") + draw_board(board, dict.fromkeys(marked, "*"), marked))
    return drawn


def _rate(match: Match, result: ResultName) -> Text:
    rate = Text(percent(getattr(match, result)))
    if match.intervals:
        rate.append(f"\n{wording.interval(match.intervals[result])}", "dim")
    return rate
