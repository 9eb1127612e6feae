import numpy as np
import pytest

from inarow.game.board import Board
from inarow.game.encoding import positions_of
from inarow.game.moves import best_moves
from inarow.game.notation import parse_game
from inarow.solver import Solver
from inarow.web import analysis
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


def test_a_player_that_cannot_be_beaten_is_said_to_be_proven():
    found = analysis.find_weakness(Flawless(), GAME, Job(600))
    assert (found.line, found.summary[:7]) == (None, "Proven:")


def test_an_audit_that_runs_out_of_time_proves_nothing():
    search = Job(600)
    found = analysis.find_weakness(Flawless(search.stop), GAME, search)
    assert (found.line, found.summary[:12]) == (None, "Time ran out")


def test_an_audit_that_runs_out_of_positions_proves_nothing(monkeypatch):
    monkeypatch.setattr(analysis, "AUDIT_POSITIONS", 20)
    assert analysis.find_weakness(Flawless(), GAME, Job(600)).summary.startswith("No way was")
