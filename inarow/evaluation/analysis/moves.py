"""Judges each move of a game, by the values of the positions before and after it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

from inarow.evaluation.analysis.analyst import Analyst, Outlook
from inarow.game.arrays import LOSS, RESULT_NAMES, WIN
from inarow.game.board import Board

#: An estimate must fall by this much, a quarter of the way from a win to a loss, to be a mistake.
_LEAST_DROP = 0.5


@dataclass(frozen=True)
class AnalysedMove:
    """Moves are actions. Values are the mover's: 1 is a win, 0 a tie and -1 a loss."""

    move: int
    value: float | None  #: before the move; None if it is not proven, and the player has none
    best: int
    line: tuple[int, ...]  #: from `best` on
    mistake: bool
    certain: bool  #: whether `value`, `best` and `mistake` are all proven
    value_certain: bool  #: whether `value` and `best` are
    after: float | None  #: the value after the move
    after_certain: bool
    reason: str  #: why it is a mistake; empty if it is none


def analyse_moves(analyst: Analyst, start: Board, moves: Sequence[int]) -> Iterator[AnalysedMove]:
    """Each of `moves` in turn. To judge one, it looks at the next few positions too."""
    boards = [*accumulate(moves, Board.play, initial=start)]

    def loses_by_force(ply: int) -> bool:
        """As is proven after the move, or after the reply that it got."""
        later = zip((WIN, LOSS), map(analyst.outlook, boards[ply + 1 :]), strict=False)
        return any(found.certain and found.value == value for value, found in later)

    @cache
    def checked(ply: int) -> Outlook:
        """A move that is proven to lose puts the estimate before it in doubt."""
        found = analyst.outlook(boards[ply])
        if found.certain or not loses_by_force(ply):
            return found
        if defence := analyst.defence(boards[ply], moves[ply]):
            return defence._replace(certain=defence.certain and defence.value == WIN)
        return Outlook(None if found.value is None else LOSS, (moves[ply],), certain=False)

    @cache
    def outlook(ply: int) -> Outlook:
        """The move that was played may be as good as the best, or show a win that was not seen."""
        found = checked(ply)
        if ply == len(moves):
            return found
        played = checked(ply + 1).through(moves[ply])
        return played if _is_as_good(played, found) else found

    for ply, move in enumerate(moves):
        yield _judged(move, outlook(ply), outlook(ply + 1).through(move))


def _is_as_good(played: Outlook, best: Outlook) -> bool:
    if not best.certain:
        return played.value == WIN
    if not played.certain or played.value != best.value:
        return False
    if best.value == WIN:
        return len(played.line) <= len(best.line)
    if best.value == LOSS:
        return len(played.line) >= len(best.line)
    return True


def _judged(move: int, best: Outlook, played: Outlook) -> AnalysedMove:
    is_best = move == best.line[0]
    if is_best and best.certain:
        played = best
    reason = "" if is_best or best.value == LOSS else _fault(best, played)
    return AnalysedMove(
        move=move,
        value=best.value,
        best=best.line[0],
        line=best.line,
        mistake=bool(reason),
        certain=best.certain and (played.certain or best.value == LOSS),
        value_certain=best.certain,
        after=played.value,
        after_certain=played.certain,
        reason=reason,
    )


def _fault(best: Outlook, played: Outlook) -> str:
    if played.is_proven_loss and not best.certain:
        return "it allows a forced win"
    if best.value is None or played.value is None:
        return ""
    if best.certain and played.certain:
        is_worse = played.value < best.value
    elif best.certain and best.value == WIN:  # a win that is hard to see has a modest estimate
        is_worse = played.value <= 0
    else:
        is_worse = best.value - played.value >= _LEAST_DROP
    return f"it turned {_in_words(best)} into {_in_words(played)}" * is_worse


def _in_words(found: Outlook) -> str:
    assert found.value is not None
    if found.certain:
        return f"a {RESULT_NAMES[int(found.value)]}"
    return f"an estimate of {found.value:+.2f}"
