"""What `inarow analyse` prints."""

from typing import Any

from inarow.cli.output import print_json, status_display, stdout
from inarow.evaluation.analysis.games import AnalysedGame, analyse
from inarow.evaluation.analysis.moves import AnalysedMove
from inarow.game.arrays import RESULT_NAMES
from inarow.game.board import Board
from inarow.game.text.notation import move_name
from inarow.game.text.titles import title_of

_ROW = "{:>4} {:1} {:<6} {:<6} {:<5} {}"
_MOST_PLIES_SHOWN = 12


def show(games: str, options: dict[str, Any], *, as_json: bool) -> None:
    games_begun = 0

    def print_move(board: Board, move: AnalysedMove) -> None:
        nonlocal games_begun
        if not board.ply:
            games_begun += 1
            print(f"Game {games_begun}, on {title_of(board.game)}")
            print(_ROW.format("", "", "move", "value", "best", "and then"))
        print(*_rows(board, move), sep="\n", flush=True)

    with status_display() as status:
        found = analyse(games, **options, on_move=None if as_json else print_move, status=status)
    if as_json:
        print_json(found)
    else:
        stdout.print("", *_key(found), sep="\n", soft_wrap=True)


def _rows(board: Board, move: AnalysedMove) -> list[str]:
    played = move_name(board.game, move.move)
    best, *line = (move_name(board.game, one) for one in move.line)
    shown = " ".join(line[:_MOST_PLIES_SHOWN]) + " ..." * (len(line) > _MOST_PLIES_SHOWN)
    marked = played + " ?" * move.mistake
    rows = [_ROW.format(board.ply + 1, board.seat, marked, _value(move), best, shown)]
    if move.mistake:
        rows.append(f"       {'A' if move.certain else 'Probably a'} mistake: {move.reason}.")
    return rows


def _value(move: AnalysedMove) -> str:
    if move.value is None:
        return "-"
    return RESULT_NAMES[int(move.value)] if move.value_certain else f"{move.value:+.2f}"


def _key(games: list[AnalysedGame]) -> list[str]:
    said = ["A value is the mover's, before the move. A win, tie or loss is certain."]
    if all(move.certain for game in games for move in game.moves):
        return said
    first = games[0]
    estimates = f"Other values, from -1 to +1, and their lines are estimates by {first.player}."
    return [*said, estimates, *first.labels_in_words()]
