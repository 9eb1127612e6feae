"""Games in files. A file's ending names its format."""

import itertools
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from inarow.errors import InputError
from inarow.game.arrays import MAX_SIDE
from inarow.game.definition import Game
from inarow.game.text.loading import GameLike, load_game
from inarow.game.text.notation import checked_line, parse_game
from inarow.outputs import make_way_for, write_together
from inarow.protocols.records import piskvork, sgf, text
from inarow.protocols.records.common import Format, OtherGameError, Record

MAX_BYTES = 50_000_000

_FORMATS = {".psq": piskvork.PSQ, ".rec": piskvork.REC, ".sgf": sgf.SGF, ".jsonl": text.JSON}
#: Of other programs, for renju alone.
_RENJU_ENDINGS = (".rif", ".lib")


def read_games(path: str | os.PathLike[str], game: GameLike = "gomoku") -> list[list[int]]:
    """Each game of a file, as its actions in order.

    A `.psq` or `.rec` file holds one game, and an `.sgf` file any number, of which the main lines
    are read. Any other has a game on each line: `h8i9`, JSON such as `{"moves": "h8i9"}`, or a
    Gomocup manager's offsets from the centre, as in `0,0, 1,1`. A file that says it is of other
    rules than `game` raises, and so does a move that is not legal.
    """
    file = Path(path).expanduser()
    return games_in(content_of(file), file, load_game(game))


def content_of(file: Path) -> bytes:
    try:
        if file.stat().st_size > MAX_BYTES:
            raise InputError(f"{file} has more than {MAX_BYTES:,} bytes, the limit for games.")
        return file.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None


def games_in(content: bytes, file: Path, game: Game) -> list[list[int]]:
    """As `read_games`, given what the file holds."""
    if file.suffix.lower() in _RENJU_ENDINGS:
        raise InputError(f"{file} is a renju file, and inarow does not play renju.")
    if b"\0" in content:
        raise InputError(f"{file} is not UTF-8 text.")
    games, place = [], ""
    try:
        for place, read in _format(file.suffix).games(game, content):  # noqa: B007
            games.append(read())
    except InputError as error:
        error.args = (f"{file}{place}: {error}",)
        raise
    if not games:
        raise InputError(f"{file} has no game.")
    return games


def own_games_in(
    content: bytes, file: Path, usual: Game, game_named: Callable[[str], Game] = parse_game
) -> tuple[Game, list[list[int]]]:
    """The game that the file says it is of, or else `usual`, and what `games_in` gives."""
    try:
        return usual, games_in(content, file, usual)
    except OtherGameError as other:
        if not other.name:
            raise
        try:
            game = game_named(other.name)
        except InputError as why_not:
            raise InputError(f"{other} {why_not}") from None
    return game, games_in(content, file, game)


def checked_games(game: Game, games: Iterable[Sequence[int]]) -> list[list[int]]:
    return [checked_line(game, (divmod(int(m), game.columns) for m in line)) for line in games]


def write_games(
    path: str | os.PathLike[str],
    games: Iterable[Sequence[int]],
    game: GameLike = "gomoku",
    *,
    force: bool = False,
) -> list[Path]:
    """Write games, each given by its actions, in the format that the file's ending names.

    Returns the files. Several games as `.psq` or `.rec` go to `NAME-1.psq`, `NAME-2.psq` and so on.
    With `force`, they replace what was saved under this name before, however many files that was.
    """
    file, chosen = Path(path).expanduser(), load_game(game)
    check_writable(chosen)
    return write_records(file, [*map(Record, checked_games(chosen, games))], chosen, force=force)


def write_records(file: Path, records: Sequence[Record], game: Game, *, force: bool) -> list[Path]:
    make_way_for(replaced := files_at(file, len(records)), force=force)
    texts = [text_of(game, record, file.suffix).encode(errors="replace") for record in records]
    if _format(file.suffix).holds_one_game and len(texts) > 1:
        contents = {_numbered(file, n): one for n, one in enumerate(texts, start=1)}
    else:
        contents = {file: b"".join(texts)}
    write_together(contents, replaced)
    return list(contents)


def files_at(file: Path, games: int) -> list[Path]:
    """Those that saving so many games as `file` writes, replaces or deletes."""
    if not _format(file.suffix).holds_one_game:
        return [file]
    series = (_numbered(file, number) for number in itertools.count(1))
    written = [*itertools.islice(series, games if games > 1 else 0)]
    return [file, *written, *itertools.takewhile(Path.exists, series)]


def text_of(game: Game, record: Record, ending: str) -> str:
    """One game, as a file with this `ending` holds it."""
    return _format(ending).record(game, record) + "\n"


def check_writable(game: Game) -> None:
    if max(game.shape) > MAX_SIDE:
        raise InputError(f"Files of games name up to {MAX_SIDE} rows and columns; {game} has more.")


def _format(ending: str) -> Format:
    return _FORMATS.get(ending.lower(), text.PLAIN)


def _numbered(file: Path, number: int) -> Path:
    return file.with_stem(f"{file.stem}-{number}")
