"""Players that make illegal moves, and the mistakes that an audit shows."""

import json

import numpy as np
import pytest

import inarow
from inarow.game.board import Board
from inarow.game.encoding import positions_of
from inarow.game.text.notation import parse_game, parse_position
from tests.evaluation.policies import Flawless, naive_ends, naive_value

pytestmark = pytest.mark.slow

GAME = parse_game("3x3")


class Slips(Flawless):
    """Flawless, but for an illegal move on one board."""

    def __init__(self, board, move):
        super().__init__(GAME)
        self.board, self.move = board, move

    def act(self, observations, masks, rng=None):
        here = (positions_of(observations) == self.board.positions).all(axis=1)
        return np.where(here, self.move, super().act(observations, masks))


def lowest_unless_three_marks(observations, masks):
    return np.where(observations.sum(axis=(1, 2, 3)) == 3, 4, masks.argmax(axis=1))


@pytest.mark.parametrize("move", [-1, 9, 2**40])
@pytest.mark.usefixtures("brief_determinism_test")
def test_one_illegal_move_refutes_even_where_no_legal_one_could_lose(move):
    ties = (end for end in naive_ends(GAME, Flawless(GAME), "x") if end.outcome == "tie")
    end = min(ties, key=str)
    board = Board(GAME, end.other - {end.last_move}, end.own)
    found = inarow.audit(Slips(board, move), GAME, count=True).x
    assert (found.verdict, found.result, found.forfeited) == ("refuted", "loss", True)
    assert (Board(GAME).play_all(found.line), found.failures) == (board, 1)


def test_the_rate_a_position_and_the_odds_count_illegal_moves():
    found = inarow.audit(lowest_unless_three_marks, GAME)
    report = found.accuracy_report
    illegal = [one.position for one in report.mistakes if one.played is None]
    assert all(text.count(".") == 6 and text[5] != "." for text in illegal)
    assert (report.illegal_rate, report.illegal_at) == (len(illegal) / 3191, illegal[0])

    def losses(board):
        if board.finished:
            return board.result("o") == -1
        if board.seat == "x":
            return np.mean([losses(board.play(move)) for move in board.legal_moves])
        (move,) = lowest_unless_three_marks(*board.observe())
        return losses(board.play(move)) if move in board.legal_moves else 1

    assert found.against_random["o"]["loss"] == pytest.approx(losses(Board(GAME)))


@pytest.mark.parametrize(
    ("text", "actions"), [("3x3", None), ("4x4+gravity", "columns"), ("9x9k5", None)]
)
def test_a_player_with_no_legal_move_at_all_is_still_reported(text, actions, tmp_path):
    def never(_, masks):
        return np.full(len(masks), 200, np.uint8)

    found = inarow.audit(never, text, actions=actions, sample=20)
    assert (found.x.line, found.x.forfeited, found.x.guaranteed) == ([], True, "loss")
    assert (found.accuracy, found.accuracy_report.illegal_rate) == (0, 1)
    for match in inarow.evaluate(never, text, against="random", games=3, actions=actions):
        assert (match.loss, match.forfeits) == (1, 3)
        assert parse_position(parse_game(text), match.forfeited_at).seat == match.seat


def test_a_match_counts_the_forfeits_of_either_side():
    _, as_o = inarow.evaluate(lowest_unless_three_marks, GAME, against="random")
    assert 0 < as_o.forfeits < as_o.loss * as_o.games
    assert as_o.forfeited_at.count(".") == 6
    assert f"({as_o.forfeits / 200:.1%}), as in {as_o.forfeited_at}" in repr(as_o)
    as_x, _ = inarow.evaluate("random", GAME, against=lowest_unless_three_marks)
    assert as_x.opponent_forfeits > 0 == as_x.forfeits
    assert as_x.opponent_forfeited_at


@pytest.mark.parametrize("command", [inarow.evaluate, inarow.audit, inarow.compare])
def test_an_illegal_move_is_an_error_for_whoever_asks(command):
    with pytest.raises(inarow.InputError, match="action 4, which its mask rules out"):
        command(lowest_unless_three_marks, GAME, illegal_moves="raise")
    with pytest.raises(inarow.InputError, match="Did you mean 'lose'"):
        command("random", GAME, illegal_moves="loose")


def test_the_mistakes_are_all_there_are_right_and_read_back(cli, tmp_path):
    file = tmp_path / "new/mistakes.jsonl"
    found = json.loads(cli("audit", "minimax:depth=2", "--mistakes", file, "--json").out)
    report = found["accuracy_report"]
    wins = [one for one in report["mistakes"] if one["before"] == "win"]
    assert len(wins) == report["player"]["thrown_wins"] > 0
    assert len(report["mistakes"]) == len(wins) + report["player"]["thrown_ties"]
    names = {1: "win", 0: "tie", -1: "loss"}
    for one in report["mistakes"]:
        board = parse_position(GAME, one["position"])
        after = {move: names[-naive_value(board.play(move))] for move in board.legal_moves}
        assert after[one["played"]] == one["after"] != one["before"] == names[naive_value(board)]
        assert one["right_moves"] == [move for move in after if after[move] == one["before"]]
    # With a budget of one node, the results can only have come from the file.
    again = inarow.audit("pretrained:3x3", positions=file, max_nodes=1).accuracy_report
    assert (again.positions, again.unsolved) == (len(report["mistakes"]), 0)


def test_the_report_draws_mistakes_and_names_illegal_moves(tmp_path):
    compared = inarow.compare({"sloppy": lowest_unless_three_marks}, GAME, out=tmp_path, openings=2)
    report, page = compared.players[0].audit.accuracy_report, (tmp_path / "report.html").read_text()
    section = page.partition("<h2>Mistakes</h2>")[2]
    assert section.count("<svg") == len(report.mistakes) == 24
    assert f'aria-label="{report.mistakes[0].position}"' in section
    assert f"were not legal, as in {report.illegal_at}" in section
    assert "It forfeits a game: move 4 is not legal." in page
