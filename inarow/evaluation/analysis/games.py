"""`inarow analyse`: finds the games, their rules and the player."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from inarow.errors import InputError
from inarow.evaluation.analysis.analyst import Analyst
from inarow.evaluation.analysis.moves import AnalysedMove, analyse_moves
from inarow.evaluation.labels import Labelled, labels_in, training_of
from inarow.evaluation.players import load
from inarow.evaluation.wording import Status, silent
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.text.loading import GameLike
from inarow.game.text.notation import parse_line
from inarow.game.text.titles import identifier_of, title_of
from inarow.loading.guides import default_analyst
from inarow.loading.source import PlayerLike, game_for, resolve
from inarow.protocols.records import checked_games, content_of, games_in, own_games_in

#: No list of moves has a slash, or a letter after a dot but in a move, as `1.h8` has.
_FILE_NAME = re.compile(r"[/\\]|\.[a-z]+$", re.IGNORECASE)


@dataclass(frozen=True)
class AnalysedGame(Labelled):
    """Its labels are those of `player`, on whom nothing that is certain rests."""

    game: str
    player: str  #: whose estimates these are
    moves: list[AnalysedMove]


def analyse(
    games: str | os.PathLike[str] | Iterable[Sequence[int]],
    game: GameLike | None = None,
    *,
    player: PlayerLike | None = None,
    max_nodes: int | None = None,
    learner: str | None = None,
    on_move: Callable[[Board, AnalysedMove], None] | None = None,
    status: Status = silent,
) -> list[AnalysedGame]:
    """For each move: the value, the best move and its line, and whether it was a mistake.

    These are certain where the solver or a proof by threats settles them, and otherwise estimates.

    Args:
        games: A file of games, one game's moves as text, or games as lists of actions.
        game: By default the one that the file names, else a checkpoint's own, else 3x3.
        player: Who estimates: by default `search:100:pretrained:gomoku-longer` on five in a row,
            and otherwise `mcts:2000`.
        max_nodes: For a position: by default 5e6, and on more than 64 cells 1e6.
        learner: `py:module:name`, to permit importing the code of a checkpoint's own learner.
        on_move: Given the board before each move and the move's analysis, as soon as that is known.
        status: Told what is being done, for a progress display.

    >>> (found,) = analyse("b2 b1 a1")
    >>> [(move.value, move.mistake, move.certain) for move in found.moves]
    [(0, False, True), (0, True, True), (1, False, True)]
    """
    named = [] if player is None else [resolve(player)]
    rules, lines = _read(games, game_for(named, game), may_differ=game is None)
    (source,) = named or [resolve(default_analyst(rules))]
    analyst = Analyst(rules, load(source, rules, 0, learner, None, "raise"), max_nodes)
    labels, analysed = labels_in(training_of(source)), []
    for number, line in enumerate(lines, start=1):
        board, moves = Board(rules), []
        coming = analyse_moves(analyst, board, line)
        for move in line:
            status(f"game {number:,} of {len(lines):,}, move {board.ply + 1} of {len(line)}")
            moves.append(next(coming))
            if on_move:
                on_move(board, moves[-1])
            board = board.play(move)
        analysed.append(AnalysedGame(identifier_of(rules), source.name, moves, **labels))
    return analysed


def _read(
    games: str | os.PathLike[str] | Iterable[Sequence[int]], game: Game, may_differ: bool
) -> tuple[Game, list[list[int]]]:
    if not isinstance(games, str | os.PathLike):
        return game, checked_games(game, games)
    if not isinstance(games, str) or _FILE_NAME.search(games) or os.path.isfile(games):
        file = Path(games).expanduser()
        if may_differ:
            return own_games_in(content_of(file), file, game)
        return game, games_in(content_of(file), file, game)
    try:
        line = parse_line(game, games)
    except InputError as error:
        advice = f" For a game other than {title_of(game)}, give --game." * may_differ
        raise InputError(f"{error}{advice}") from None
    if not line:
        raise InputError("There are no moves to analyse.")
    return game, [line]
