"""Games at the terminal's prompt."""

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from inarow.agents.players.human import how_to_move, parse_move
from inarow.agents.players.interactive import Choice, check_seconds, choose, depth_reached, within
from inarow.agents.players.protocol import Player, as_player
from inarow.cli.drawing import STYLES, draw_board
from inarow.cli.output import stderr, stdout
from inarow.errors import InputError
from inarow.game.arrays import SEATS, Seat
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.text.drawing import rules_in_words
from inarow.game.text.loading import GameLike
from inarow.game.text.notation import cell_name
from inarow.game.text.titles import title_of
from inarow.inputs.defaults import SECONDS
from inarow.loading.players import build_player
from inarow.loading.source import Source, game_for, resolve
from inarow.solver.exact.connect_four_book import missing_book_advice

_COMMANDS = "Other words: hint, undo, new, swap (seats), help, quit."
_SECONDS_BETWEEN_WATCHED_MOVES = 0.5


def play(
    game: GameLike | None = None,
    x: str | Path | Player = "human",
    o: str | Path | Player | None = None,
    *,
    seconds: float = SECONDS,
    seed: int | None = None,
    learner: str | None = None,
) -> dict[str, int]:
    """Play games in the terminal until the user leaves, and return the score.

    Args:
        game: By default a checkpoint's own game, and otherwise 3x3.
        x: A player or player text. It moves first.
        o: By default `minimax:medium` if `x` is human, and otherwise `human`.
        seconds: The longest that a hint, or a search named by player text, may take.
        seed: Makes the programs' choices repeat.
        learner: `py:module:name`, to permit importing the code of a checkpoint's own learner.

    Returns:
        The wins of those who began as "x" and as "o", and the number of games that were a "tie".
    """
    check_seconds(seconds)
    as_x = resolve(x)
    as_o = resolve(o) if o else None
    chosen = game_for(filter(None, [as_x, as_o]), game)

    def side(source: Source) -> _Side:
        if source.kind == "object":
            return _Side(source.name, source.given)
        return _Side(source.name, within(seconds, build_player(source, chosen, learner=learner)))

    first = side(as_x)
    second = side(as_o or resolve("minimax:medium" if first.is_human else "human"))
    if first.name == second.name:
        first.name, second.name = f"{first.name} 1", f"{second.name} 2"
    sitting = _Sitting(chosen, first, second, seconds, np.random.default_rng(seed))
    with suppress(EOFError, KeyboardInterrupt):
        sitting.run()
    stdout.print(f"\nFinal score: {sitting.score}")
    return {"x": first.wins, "o": second.wins, "tie": sitting.ties}


@dataclass
class _Side:
    name: str
    player: Player
    wins: int = 0

    @property
    def is_human(self) -> bool:
        return as_player(self.player).is_human


class _Sitting:
    """One game after another between two sides."""

    def __init__(
        self, game: Game, x: _Side, o: _Side, seconds: float, rng: np.random.Generator
    ) -> None:
        self.ties = 0
        self._sides: dict[Seat, _Side] = {"x": x, "o": o}
        self._watching = not (x.is_human or o.is_human)
        self._history = [Board(game)]
        self._adviser = within(seconds, build_player(resolve("perfect"), game))
        self._advice = missing_book_advice(game)
        self._rng = rng
        self._leaving = False

    @property
    def score(self) -> str:
        wins = (f"{side.name}: {side.wins}" for side in self._sides.values())
        return ", ".join([*wins, f"ties: {self.ties}"])

    @property
    def _board(self) -> Board:
        return self._history[-1]

    def run(self) -> None:
        stdout.print(f"{title_of(self._board.game)}. {rules_in_words(self._board.game)}")
        if not self._watching:
            self._help()
        self._new_game()
        while not self._leaving:
            if self._board.finished:
                self._ask("Play again? [Y/n, swap, undo] ", self._answer_to_play_again)
            elif self._sides[self._board.seat].is_human:
                self._ask(self._label(self._board.seat).append(" to move: "), self._answer_to_move)
            else:
                self._move_for_program()

    def _ask(self, prompt: str | Text, answer: Callable[[str], None]) -> None:
        try:
            typed = stdout.input(prompt, markup=False)
            if not sys.stdin.isatty():
                stdout.print()  # in place of the terminal's echo of Enter
            answer(typed.strip().lower())
        except UnicodeDecodeError:
            stdout.print("That is not text.", style="yellow")
        except InputError as error:
            stdout.print(str(error), style="yellow")

    def _answer_to_move(self, typed: str) -> None:
        try:
            move = parse_move(self._board, typed)
        except InputError:
            if not self._obey(typed):
                raise
        else:
            self._play(move)

    def _answer_to_play_again(self, typed: str) -> None:
        if not self._obey({"": "new", "y": "new", "yes": "new", "n": "quit"}.get(typed, typed)):
            raise InputError("The game is over. Type y, n, swap or undo.")

    def _obey(self, typed: str) -> bool:
        """Carry out a command, which its first letter also names. False if there is none such."""
        commands: dict[tuple[str, ...], Callable[[], None]] = {
            ("hint", "h"): self._hint,
            ("undo", "u"): self._undo,
            ("new", "n"): self._new_game,
            ("swap", "s"): self._swap,
            ("help", "?"): self._help,
            ("quit", "q", "exit", "no"): self._quit,
        }
        command = next((command for words, command in commands.items() if typed in words), None)
        if command:
            command()
        return command is not None

    def _move_for_program(self) -> None:
        board, label = self._board, self._label(self._board.seat)
        if self._watching and stdout.is_terminal:
            time.sleep(_SECONDS_BETWEEN_WATCHED_MOVES)
        choice = self._think(self._sides[board.seat].player, f"{label} is thinking")
        remark = ", a guess: time ran out before an exact answer" if choice.guess else ""
        stdout.print(label.append(f" plays {cell_name(board.game, choice.move)}{remark}."))
        self._play(choice.move)

    def _think(self, player: Player, sign: str) -> Choice:
        spinner = Spinner("dots")
        thinker: Player | None = player

        def progress() -> Spinner:
            depth = depth_reached(thinker)
            spinner.update(text=Text(f"{sign}, depth {depth}" if depth else sign))
            return spinner

        with Live(get_renderable=progress, console=stderr, transient=True):
            try:
                choice = choose(player, self._board, self._rng)
            finally:
                # Live's daemon thread outlives it. Freeing tensors there can abort Python's exit.
                thinker = None
        if choice.guess and self._advice:
            stdout.print(self._advice, style="yellow")
            self._advice = ""  # once is enough
        return choice

    def _play(self, move: int) -> None:
        self._history.append(self._board.play(move))
        self._count(+1)
        self._draw()
        if self._board.finished:
            winner = self._board.winner
            stdout.print(self._label(winner).append(" wins.") if winner else "It is a tie.")
            stdout.print(f"Score: {self.score}")

    def _count(self, change: int) -> None:
        result = self._board.outcome
        if result == "tie":
            self.ties += change
        elif result:
            self._sides[result].wins += change

    def _hint(self) -> None:
        if self._board.finished:
            raise InputError("The game is over.")
        choice = self._think(self._adviser, "Looking for a hint")
        worth = "a guess: time ran out before an exact answer" if choice.guess else "a best move"
        self._draw(choice.move)
        stdout.print(f"Hint: {cell_name(self._board.game, choice.move)} is {worth}.")

    def _undo(self) -> None:
        """Go back to the last position in which a person was to move."""
        turns = [board for board in self._history[:-1] if self._sides[board.seat].is_human]
        if not turns:
            raise InputError("You have no move to undo.")
        self._count(-1)
        del self._history[turns[-1].ply + 1 :]
        self._draw()

    def _new_game(self) -> None:
        del self._history[1:]
        stdout.print(Text.assemble("\n", Text(" against ").join(map(self._label, SEATS))))
        self._draw()

    def _swap(self) -> None:
        self._sides = {"x": self._sides["o"], "o": self._sides["x"]}
        self._new_game()

    def _help(self) -> None:
        stdout.print(how_to_move(self._board.game), _COMMANDS, sep="\n", style="dim")

    def _quit(self) -> None:
        self._leaving = True

    def _draw(self, *highlighted: int) -> None:
        stdout.print("", draw_board(self._board, highlighted=highlighted), "", sep="\n")

    def _label(self, seat: Seat) -> Text:
        return Text.assemble((seat, STYLES[seat]), f" ({self._sides[seat].name})")
