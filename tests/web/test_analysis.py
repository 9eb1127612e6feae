import numpy as np
import pytest

from inarow.game.board import Board
from inarow.game.encoding import positions_of
from inarow.game.moves import best_moves
from inarow.game.text.notation import parse_game
from inarow.solver.solver import Solver
from inarow.web import analysis, weakness
from inarow.web.searches import Job

GAME = parse_game("3x3")


class Flawless:
    """Scores each move by its true result."""

    deterministic = True
    score_kind = "logit"

    def __init__(self, before_each_call=lambda: None):
        self._solver, self._before_each_call = Solver(GAME), before_each_call

    def scores(self, observations, masks):
        self._before_each_call()
        return 1000 * self._solver.move_values(positions_of(observations)).astype(np.float32) + 2000

    def act(self, observations, masks, rng=None):
        return best_moves(self.scores(observations, masks), masks)


def test_huge_logits_become_probabilities_over_the_legal_moves():
    shown = analysis.preferences(Flawless(), Board(GAME).play(4))
    assert (shown.kind, shown.choice) == ("probability", 0)
    assert shown.scores == pytest.approx([0.25, 0, 0.25, 0, None, 0, 0.25, 0, 0.25])


def test_a_learned_value_is_shown_within_a_loss_and_a_win():
    player = Flawless()
    player.score_kind = "value"
    assert {*analysis.preferences(player, Board(GAME).play(4)).scores} == {1, None}


def test_connect_four_is_analysed_from_the_first_move():
    pytest.importorskip("bitbully_databases")
    solved = analysis.solve_moves(Board(parse_game("connect4")), Job(600))
    assert solved.results[35:] == ["loss", "loss", "tie", "win", "tie", "loss", "loss"]


def verdicts(found):
    return [line.partition(".")[0] for line in found.summary.splitlines()]


@pytest.mark.slow
@pytest.mark.usefixtures("brief_determinism_test")
def test_a_proof_names_its_game_position_and_seat():
    found = weakness.find_weakness(Flawless(), GAME, Job(600))
    assert verdicts(found) == [
        "On 3x3 from the empty board",
        "When it plays X: proven",
        "When it plays O: proven",
    ]
    assert (found.line, found.answer) == (None, "You cannot beat it as O or X.")
    found = weakness.find_weakness(Flawless(), GAME, Job(600), [4, 1], ["x"])
    assert verdicts(found) == ["On 3x3 after b2 b1", "When it plays X: proven"]
    assert "beats every opponent from this position" in found.summary


@pytest.mark.usefixtures("brief_determinism_test")
def test_a_player_is_beaten_in_a_seat_that_is_lost_anyway():
    found = weakness.find_weakness(Flawless(), GAME, Job(600), [4, 1])
    assert (found.seat, found.line[:2]) == ("o", [4, 1])
    assert Board(GAME).play_all(found.line).winner == "x"
    assert "When it plays X: proven" in found.summary
    assert "When it plays O: this seat loses to perfect play" in found.summary
    assert len(found.line) == 5  # as it blocks nothing where all moves lose
    assert found.answer == (
        "You can beat it as X, in 2 moves of yours. As O, you lose whatever you do."
    )


def test_an_audit_that_runs_out_of_time_proves_nothing():
    search = Job(600)
    found = weakness.find_weakness(Flawless(search.stop), GAME, search)
    assert (found.line, found.summary.count("unknown. Time ran out")) == (None, 2)
    assert found.answer == "No way was found to beat it as O or X."


def test_an_audit_that_runs_out_of_positions_proves_nothing(monkeypatch):
    monkeypatch.setattr(weakness, "AUDIT_POSITIONS", 20)
    found = weakness.find_weakness(Flawless(), GAME, Job(600))
    assert verdicts(found)[1:] == [
        "When it plays X: unknown",
        "When it plays O: unknown",
        "The command inarow audit searches further than this page",
    ]
