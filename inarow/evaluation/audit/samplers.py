"""The verdict on a player that varies its moves: by an exact best response, or else by playing."""

from dataclasses import replace

from inarow.agents.players.protocol import BasePlayer
from inarow.evaluation.audit.attacks import GAMES, affordable_games, attack
from inarow.evaluation.audit.determinism import DeterminismTest, NotDeterministicError
from inarow.evaluation.audit.ledger import OutOfCallsError
from inarow.evaluation.audit.odds import Chances, policy_tree
from inarow.evaluation.audit.proof import SeatAudit, claim, ending, result_of
from inarow.evaluation.wording import counted
from inarow.game.arrays import LOSS, RESULT_NAMES, Seat
from inarow.game.board import Board


def exploitability(value: int, against_best_response: Chances) -> float:
    shortfalls = (against_best_response[name] * (value - r) for r, name in RESULT_NAMES.items())
    return max(0.0, sum(shortfalls))


def by_best_response(
    start: Board, player: BasePlayer, seat: Seat, value: int, budget: int
) -> SeatAudit | None:
    """None unless the player gives its probabilities, and has at most `budget` positions."""
    test = DeterminismTest(start.game, player, None)
    try:
        if not (tree := policy_tree(start, player, seat, budget, test.watch)):
            return None
        odds, name = tree.against_best_response(value), RESULT_NAMES[value]
        found = SeatAudit(name, RESULT_NAMES[tree.worst], "unknown", "", positions=tree.positions)
        found = replace(found, exploitability=exploitability(value, odds), best_response=odds)
        if tree.worst < value:
            line, chance = tree.likeliest_line(value)
            result = result_of(start, seat, line)
            reason = f"{ending(result, line)} That is its likeliest failure: its own moves there "
            found = replace(found, line=line, result=result, line_probability=chance)
            return replace(
                found, verdict="refuted", reason=f"{reason}have the chance {chance:.3g}."
            )
        test.finish()
    except OutOfCallsError:
        reason = "By its probabilities no line fails, but the limit on calls left no room to test "
        return replace(found, reason=f"{reason}that it keeps to them.")
    except NotDeterministicError as error:
        reason = f"In {error.board}, it made a move to which its probabilities give no chance."
        return SeatAudit(RESULT_NAMES[value], None, "unknown", reason)
    tested = f", as it did in {test.asked:,} moves" * bool(test.asked)
    reason = f"{claim(start, value)}. This assumes that it keeps to its probabilities{tested}."
    return replace(found, verdict="proven", reason=reason, failures=0)


def by_playing(
    found: SeatAudit, start: Board, player: BasePlayer, seat: Seat, value: int | None, seed: int
) -> SeatAudit:
    """`found`, with what games against an attacker add to it."""
    if not (games := affordable_games(start, player, 2 * GAMES) // 2):
        return found
    line, measured = attack(start, player, seat, value, games, seed)
    found = replace(found, exploitability_at_least=measured)
    if found.line:
        return found
    if not line:
        outcome = "lost none" if value is None else "fell short in none"
        tried = f"It {outcome} of {counted(2 * games, 'game')} against an attacker."
        return replace(found, reason=f"{found.reason} {tried}")
    result = result_of(start, seat, line)
    excuse = " A perfect player might too." * (value is None)
    return replace(
        found,
        guaranteed=result if result == RESULT_NAMES[LOSS] else None,
        verdict="unknown" if value is None else "refuted",
        reason=f"{ending(result, line)}{excuse} {found.reason}",
        line=line,
        result=result,
        shortest=False,
    )
