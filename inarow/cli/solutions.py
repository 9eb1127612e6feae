"""What `inarow solve` reads and prints."""

import dataclasses
import json
import os
from pathlib import Path
from typing import Any

from inarow.cli.drawing import draw_board
from inarow.cli.output import print_json, status_display, stdout
from inarow.errors import InputError
from inarow.evaluation.judges.choice import judge_of
from inarow.evaluation.solving import solve
from inarow.evaluation.wording import counted
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.text.loading import load_game
from inarow.game.text.notation import cell_name, parse_position
from inarow.game.tree.counting import Counts, count_positions
from inarow.inputs.text_files import read_lines
from inarow.solver.solution import Solution

_VERBS = {"win": "wins", "tie": "ties", "loss": "loses"}


def show(
    game: Game, position: str | None, options: dict[str, Any], *, count: bool, as_json: bool
) -> None:
    board = Board(game) if position is None else parse_position(game, position)
    with status_display("searching; the first time, this also compiles the search") as status:
        counts = count_positions(game) if count else None
        solution = solve(game, board, **options, status=status)
    if as_json:
        print_json(dataclasses.asdict(solution) | ({"counts": counts} if counts else {}))
        return
    labels = {move: (result or "?")[0].upper() for move, result in solution.results.items()}
    if game.is_large:  # where most moves stay open
        labels = {move: label for move, label in labels.items() if label != "?"}
    stdout.print(draw_board(board, labels), end="\n\n")
    for sentence in _describe(board, solution, options) + _describe_counts(game, counts):
        stdout.print(sentence, soft_wrap=True)


def answer_file(game: Game, file: Path, options: dict[str, Any]) -> None:
    """Print a line of JSON for each line of `file`, having checked them all first."""
    boards = []
    for number, line in enumerate(read_lines(file), start=1):
        try:
            boards += [_read_line(line, game, file.parent)] if line.strip() else []
        except InputError as error:
            raise InputError(f"{file}, line {number}: {error}") from None
    for board in boards:
        solution = dataclasses.asdict(solve(board.game, board, **options))
        print_json({"game": board.game.name, "position": str(board), **solution})


def _read_line(line: str, usual_game: Game, folder: Path) -> Board:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict) or "position" not in fields:
        raise InputError('Expected JSON such as {"position": "x../.o./..."}.')
    game = fields.get("game", usual_game)
    if game == usual_game.name:  # which, for own patterns, is not text that loads
        game = usual_game
    elif isinstance(game, str) and os.path.isfile(folder / game):
        game = folder / game
    return parse_position(load_game(game), fields["position"])


def _describe(board: Board, solution: Solution, options: dict[str, Any]) -> list[str]:
    if board.finished:
        return [f"The game is over: {f'{board.winner} has won' if board.winner else 'a tie'}."]
    if solution.value is None:
        sentences = [f"{board.seat} is to move. The value is not established."]
    else:
        ending = f" in {counted(solution.plies, 'ply', 'plies')}" if solution.plies else ""
        sentences = [f"{board.seat} is to move, and {_VERBS[solution.value]}{ending}."]
    open_moves = None in solution.results.values()
    if solution.results:
        key = f", {'.' if board.game.is_large else '?'} is not established" if open_moves else ""
        sentences.append(f"For {board.seat}, W wins, T ties, L loses{key}.")
    if solution.line:
        moves = " ".join(cell_name(board.game, move) for move in solution.line)
        sentences.append(f"{'Best line' if solution.exact else 'Guessed line'}: {moves}")
    untimed = options["distance"] and solution.value != "tie" and solution.plies is None
    is_exact = judge_of(board.game).is_exact
    if not (is_exact or (board.game.marks_never_hurt and "depth" not in options)):
        sentences.append("On a board of more than 64 cells, this searches only forcing moves.")
    elif not (is_exact or solution.exact):
        sentences.append("Neither side's win was proven. Unless it is a tie, raise --max-nodes.")
    elif is_exact and (not solution.exact or open_moves or untimed):
        limits = "--depth or --max-nodes" if "depth" in options else "--max-nodes"
        sentences.append(f"The search ended before the whole answer was found; raise {limits}.")
    if options["certificate"]:
        sentences.append(f"To check the certificate, run: inarow check {options['certificate']}")
    return [*sentences, f"{counted(solution.nodes, 'node')} in {solution.seconds:.3f} s."]


def _describe_counts(game: Game, counts: Counts | None) -> list[str]:
    if counts is None:
        return []
    return [
        f"\n{game} has {counts.positions:,} positions: {counts.positions_up_to_symmetry:,} up to "
        f"symmetry, {counts.unfinished_positions:,} unfinished.",
        f"It has {counts.games:,} complete games: x wins {counts.x_wins:,}, "
        f"o wins {counts.o_wins:,}, {counts.ties:,} are ties.",
    ]
