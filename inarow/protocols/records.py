"""Games in files: Piskvork's `.psq`, SGF, and text with the cells played, as in `h8i9`."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypeAlias

from sgfmill import sgf_grammar

from inarow.errors import InputError
from inarow.game.arrays import MAX_SIDE
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.loading import GameLike, load_game
from inarow.game.notation import cell_name, checked_line, parse_line

MAX_BYTES = 50_000_000

#: Where a game stands in its file, and what reads its moves.
_Entry: TypeAlias = tuple[str, Callable[[], list[int]]]
_PSQ_SIZE = re.compile(r"Piskvorky\s+([0-9]{1,4})x([0-9]{1,4})", re.IGNORECASE)
_PSQ_MOVE = re.compile(r"\s*([0-9]{1,4})\s*,\s*([0-9]{1,4})\s*,\s*-?[0-9]+\s*")
_SGF_RESULTS = {"x": "RE[B+]", "o": "RE[W+]", "tie": "RE[0]", None: ""}


class OtherBoardError(InputError):
    """A file gives the size of its board, and that is not the game's."""

    def __init__(self, message: str, size: str = "") -> None:
        super().__init__(message)
        self.size = size


def read_games(path: str | os.PathLike[str], game: GameLike = "gomoku") -> list[list[int]]:
    """Each game of a file, as its actions in order. A move that is not legal in `game` raises.

    A `.psq` file holds one game, and an `.sgf` file any number, of which the main lines are read.
    Any other has a game on each line: `h8i9`, or JSON such as `{"moves": "h8i9"}`.
    """
    file, chosen = Path(path).expanduser(), load_game(game)
    try:
        if file.stat().st_size > MAX_BYTES:
            raise InputError(f"{file} has more than {MAX_BYTES:,} bytes, the limit for games.")
        # Names in these files come in any encoding, but moves are ASCII.
        text = file.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None
    return games_in(text, file, chosen)


def games_in(text: str, file: Path, game: Game) -> list[list[int]]:
    """As `read_games`, given the file's text."""
    if "\0" in text:
        raise InputError(f"{file} is not UTF-8 text.")
    entries = {".psq": _psq_games, ".sgf": _sgf_games}.get(file.suffix.lower(), _lines)
    games, place = [], ""
    try:
        for place, read in entries(game, text):  # noqa: B007
            games.append(read())
    except InputError as error:
        error.args = (f"{file}{place}: {error}",)
        raise
    if not games:
        raise InputError(f"{file} has no game.")
    return games


def write_games(
    path: str | os.PathLike[str], games: Iterable[Sequence[int]], game: GameLike = "gomoku"
) -> list[Path]:
    """Write games, each given by its actions, in the format that the file's ending names.

    Returns the files. Several games as `.psq` go to `NAME-1.psq`, `NAME-2.psq` and so on.
    """
    file, chosen = Path(path).expanduser(), load_game(game)
    check_writable(chosen)
    lines = [checked_line(chosen, (divmod(int(m), chosen.columns) for m in line)) for line in games]
    texts = [record_of(chosen, line, file.suffix) for line in lines]
    files = {file: "".join(texts)}
    if file.suffix.lower() == ".psq" and len(texts) > 1:
        files = {file.with_stem(f"{file.stem}-{n}"): text for n, text in enumerate(texts, start=1)}
    file.parent.mkdir(parents=True, exist_ok=True)
    for each, text in files.items():
        each.write_text(text, encoding="utf-8")
    return list(files)


def record_of(game: Game, line: list[int], ending: str) -> str:
    """One game, as a file with this `ending` holds it."""
    write = {".psq": _as_psq, ".sgf": _as_sgf, ".jsonl": _as_json}.get(ending.lower(), _as_text)
    return write(game, line) + "\n"


def check_writable(game: Game) -> None:
    if max(game.shape) > MAX_SIDE:
        raise InputError(f"Files of games name up to {MAX_SIDE} rows and columns; {game} has more.")


def _lines(game: Game, text: str) -> Iterator[_Entry]:
    for number, line in enumerate(text.split("\n"), start=1):
        if line.strip():
            yield f", line {number}", partial(_read_line, game, line.strip())


def _read_line(game: Game, line: str) -> list[int]:
    if line.startswith("{"):
        try:
            line = json.loads(line)["moves"] + ""
        except (ValueError, KeyError, TypeError, RecursionError):
            raise InputError('Expected JSON such as {"moves": "h8i9"}.') from None
    return parse_line(game, line)


def _psq_games(game: Game, text: str) -> Iterator[_Entry]:
    """After the moves, which count from 1, come the players' names and more."""
    first, *rest = [line for line in text.split("\n") if line.strip()] or [""]
    if not (size := _PSQ_SIZE.match(first.strip())):
        raise InputError("A .psq file begins with a line such as: Piskvorky 15x15, 11:11, 0")
    _check_size(game, int(size[2]), int(size[1]))
    moves = [*map(_PSQ_MOVE.fullmatch, rest), None]
    if any(moves[moves.index(None) :]):
        raise InputError(f"{rest[moves.index(None)]!r:.60} is not a move, as in 8,8,0.")
    yield "", partial(checked_line, game, [(int(m[2]) - 1, int(m[1]) - 1) for m in moves if m])


def _sgf_games(game: Game, text: str) -> Iterator[_Entry]:
    try:
        trees = sgf_grammar.parse_sgf_collection(text.encode())
    except ValueError as error:
        raise InputError(f"This is not SGF: {error}.") from None
    for number, tree in enumerate(trees, start=1):
        yield f", game {number}", partial(_read_sgf, game, [*sgf_grammar.main_sequence_iter(tree)])


def _read_sgf(game: Game, nodes: list[dict[str, list[bytes]]]) -> list[int]:
    if size := re.fullmatch(
        rb"([0-9]{1,4})(?::([0-9]{1,4}))?", nodes[0].get("SZ", [b""])[0].strip()
    ):
        _check_size(game, int(size[2] or size[1]), int(size[1]))
    if any(node.keys() & {"AB", "AW", "AE"} for node in nodes):
        raise InputError("It sets stones up with AB, AW or AE, but only moves are read.")
    moves = [(side, node[side][0].strip()) for node in nodes for side in "BW" if side in node]
    for ply, (side, point) in enumerate(moves):
        if side != "BW"[ply % 2] or len(point) != 2:
            raise InputError(f"Move {ply + 1} is a pass or out of turn; B and W must alternate.")
    return checked_line(game, [(point[1] - ord("a"), point[0] - ord("a")) for _, point in moves])


def _check_size(game: Game, rows: int, columns: int) -> None:
    if (rows, columns) != game.shape:
        size = f"{rows}x{columns}"
        raise OtherBoardError(f"Its board is {size}, but the game is {game}.", size)


def _as_text(game: Game, line: list[int]) -> str:
    return "".join(cell_name(game, move) for move in line)


def _as_json(game: Game, line: list[int]) -> str:
    return json.dumps({"moves": _as_text(game, line)})


def _as_psq(game: Game, line: list[int]) -> str:
    moves = (f"{move % game.columns + 1},{move // game.columns + 1},0" for move in line)
    return "\n".join([f"Piskvorky {game.columns}x{game.rows}, 11:11, 0", *moves, "-1"])


def _as_sgf(game: Game, line: list[int]) -> str:
    size = game.rows if game.rows == game.columns else f"{game.columns}:{game.rows}"
    points = ("".join(chr(ord("a") + n) for n in divmod(move, game.columns)[::-1]) for move in line)
    moves = "".join(f";{'BW'[ply % 2]}[{point}]" for ply, point in enumerate(points))
    return f"(;FF[4]GM[4]SZ[{size}]{_SGF_RESULTS[Board(game).play_all(line).outcome]}{moves})"
