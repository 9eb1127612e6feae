"""What the formats share: their shape, and checks of what a file says about its game."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Literal, NamedTuple, TypeAlias

from inarow.errors import InputError
from inarow.game.arrays import SEATS, Seat
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.text.notation import cell_name, parse_game
from inarow.game.text.titles import identifier_of

#: Where a game stands in its file, and what reads its moves.
Entry: TypeAlias = tuple[str, Callable[[], list[int]]]


class Record(NamedTuple):
    """A game to be written. Each format keeps what it has a place for."""

    line: list[int]
    players: tuple[str, str] | None = None  #: x and o
    opening: int = 0  #: how many of the moves were given, rather than chosen by the players
    forfeited: bool = False  #: by the side that was to move

    def outcome(self, game: Game) -> Seat | Literal["tie"] | None:
        if self.forfeited:
            return SEATS[1 - len(self.line) % 2]
        return Board(game).play_all(self.line).outcome


class Format(NamedTuple):
    games: Callable[[Game, bytes], Iterator[Entry]]
    record: Callable[[Game, Record], str]
    holds_one_game: bool = False


class OtherGameError(InputError):
    """A file says that it is of another game. That has a `name` if the file tells which."""

    def __init__(self, message: str, name: str = "") -> None:
        super().__init__(message)
        self.name = name


def check_size(game: Game, rows: int, columns: int, means_five_in_a_row: bool) -> None:
    if (rows, columns) != game.shape:
        size = f"{rows}x{columns}"
        name = f"{size}k5" * means_five_in_a_row
        raise OtherGameError(f"Its board is {size}, but the game is {game}.", name)


def is_name_of(game: Game, name: str) -> bool:
    with suppress(InputError):
        return parse_game(name) == game
    return name in (identifier_of(game), game.name, f"{game.name}.yaml")  # own patterns


def other_rules(game: Game, rules: str, name: str = "") -> InputError:
    return OtherGameError(f"It is a game of {rules:.60}, not of {game}.", name)


def as_cells(game: Game, line: list[int]) -> str:
    return "".join(cell_name(game, move) for move in line)


def lines_in(content: bytes) -> list[str]:
    """Names in these files come in any encoding, but moves are ASCII."""
    return [line.decode("utf-8-sig", "replace").strip() for line in content.splitlines()]
