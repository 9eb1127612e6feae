from functools import cache

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy as their_policies
from open_spiel.python.algorithms import best_response

import inarow
from inarow.evaluation.audit import determinism
from inarow.evaluation.judges.choice import judge_of
from inarow.game.board import Board
from inarow.game.encoding import positions_of
from inarow.game.moves import best_moves
from inarow.game.text.notation import parse_game, parse_position
from tests.evaluation.policies import Arbitrary, naive_value

GAME = parse_game("3x3")


class OnlyActs:
    deterministic = False

    def __init__(self, chances):
        self.chances = chances

    def act(self, observations, masks, rng=None):
        chances = self.chances(observations, masks)
        noise = (rng or np.random.default_rng(len(masks))).exponential(size=masks.shape)
        return best_moves(chances / noise, masks)


class Sampler(OnlyActs):
    def probabilities(self, observations, masks):
        return self.chances(observations, masks)


def arbitrary(observations, masks):
    """Uneven, and in about half of the legal moves 0."""
    scores = Arbitrary().scores(observations, masks) * masks
    weights = scores * (scores >= scores.max(axis=1, keepdims=True) / 2)
    return weights / weights.sum(axis=1, keepdims=True)


def nearly_perfect(error):
    solver = inarow.Solver(GAME)

    def chances(observations, masks):
        values = solver.move_values(positions_of(observations))
        weights = np.where(values == values.max(axis=1, keepdims=True), 1, error) * masks
        return weights / weights.sum(axis=1, keepdims=True)

    return chances


def test_random_has_the_known_exploitability():
    found = inarow.audit("random", GAME)
    assert found.x.exploitability == pytest.approx(874 / 945, abs=1e-12)
    assert found.o.best_response == pytest.approx({"win": 0, "tie": 1 / 192, "loss": 191 / 192})
    assert found.o.exploitability == pytest.approx(191 / 192, abs=1e-12)
    assert (found.o.verdict, len(found.o.line)) == ("refuted", 5)
    assert not found.proven
    assert found.o.line_probability == pytest.approx(1 / 8 / 6)
    assert found.against_random["x"]["win"] == pytest.approx(737 / 1260)


def test_exploitability_equals_open_spiels():
    class Theirs(their_policies.Policy):
        def action_probabilities(self, state, player_id=None):
            return chances(Board(GAME).play_all(state.history()))

    @cache
    def chances(board):
        return {move: arbitrary(*board.observe())[0, move] for move in board.legal_moves}

    # From the empty board, its walk over every history takes half a minute.
    theirs, opening = pyspiel.load_game("tic_tac_toe"), [4, 0]
    root = theirs.new_initial_state().child(4).child(0)
    found = inarow.audit(Sampler(arbitrary), GAME, start=str(Board(GAME).play_all(opening)))
    for responder, seat in (0, found.o), (1, found.x):
        reply = best_response.BestResponsePolicy(theirs, responder, Theirs(theirs, [0, 1]), root)
        assert seat.value == "tie"
        assert seat.exploitability == pytest.approx(reply.value(root), abs=1e-9)
        assert seat.exploitability > 0.1


@pytest.mark.parametrize("text", ["3x3", "3x3+misere", "2x4k3+gravity", "3x3k2"])
@pytest.mark.slow
def test_the_best_response_and_the_likeliest_line_equal_naive_ones(text):
    game = parse_game(text)
    for seat, found in inarow.audit(Sampler(arbitrary), game).seats.items():
        value = naive_value(Board(game)) * (1 if seat == "x" else -1)

        @cache
        def naive(board, seat=seat, value=value):
            """The expected result, and the chance of the likeliest failure."""
            if board.finished:
                return board.result(seat), float(board.result(seat) < value)
            means, lines = np.transpose([naive(board.play(move)) for move in board.legal_moves])
            if board.seat != seat:
                return means.min(), lines.max()
            chances = arbitrary(*board.observe())[0, list(board.legal_moves)]
            return chances @ means, (chances * lines).max()

        mean, likeliest = naive(Board(game))
        assert found.exploitability == pytest.approx(value - mean, abs=1e-12)
        assert (found.line_probability or 0) == pytest.approx(likeliest)
        assert not found.line or Board(game).play_all(found.line).result(seat) < value


def test_the_rarest_error_refutes_and_none_at_all_is_a_proof(monkeypatch):
    monkeypatch.setattr(determinism, "SINGLY", 100)
    rare = inarow.audit(Sampler(nearly_perfect(1e-30)), GAME).o
    assert rare.verdict == "refuted"
    assert 1e-30 < rare.exploitability < 1e-28
    sound = inarow.audit(Sampler(nearly_perfect(0)), GAME, start="x../.o./..x").o
    assert (sound.verdict, sound.exploitability) == ("proven", 0)
    assert "20,100 moves" in sound.reason


def test_a_player_that_does_not_keep_to_its_probabilities_is_not_proven():
    player = Sampler(nearly_perfect(0.01))
    player.probabilities = nearly_perfect(0)
    found = inarow.audit(player, GAME).o
    assert (found.verdict, found.exploitability) == ("unknown", None)
    assert "give no chance" in found.reason


@pytest.mark.parametrize(
    "chances",
    [
        lambda _, masks: np.full(masks.shape, 1 / 9),
        lambda _, masks: masks,
        lambda _, masks: np.full(masks.shape, np.nan),
        lambda _, masks: masks[:, :3],
    ],
)
def test_what_are_not_probabilities_is_refused(chances):
    player = Sampler(arbitrary)
    player.probabilities = chances
    with pytest.raises(inarow.InputError, match="player's probabilities"):
        inarow.audit(player, GAME)


def test_probabilities_may_be_by_column():
    def uniform(_, masks):
        assert masks.shape[1] == 4
        return masks / masks.sum(axis=1, keepdims=True)

    by_column = inarow.audit(Sampler(uniform), "3x4+gravity", actions="columns")
    assert by_column.x.exploitability == inarow.audit("random", "3x4+gravity").x.exploitability


def test_a_player_that_only_acts_gets_a_bound_near_its_exploitability_and_a_lost_game():
    chances, judge = nearly_perfect(0.05), judge_of(GAME)
    exact, measured = (judge.audit(kind(chances)) for kind in (Sampler, OnlyActs))
    for seat, found in measured.seats.items():
        bound, truth = found.exploitability_at_least, exact.seats[seat].exploitability
        assert 0 < bound.interval[0] < bound.estimate < bound.interval[1]
        assert bound.interval[0] < truth < 3 * bound.estimate
        assert (found.verdict, found.exploitability) == ("refuted", None)
        assert Board(GAME).play_all(found.line).result(seat) == -1
        assert found.mistakes


def test_a_bound_of_nothing_proves_nothing():
    found = inarow.audit("perfect", GAME).o
    assert (found.verdict, found.exploitability_at_least.estimate) == ("unknown", 0)
    assert "none of 400 games" in found.reason


def test_a_deterministic_players_exploitability_is_its_worst_shortfall():
    assert inarow.audit("pretrained:3x3").o.exploitability == 0
    found = inarow.audit(Arbitrary(), "3x4")
    assert (found.x.value, found.x.exploitability, found.o.exploitability) == ("win", 2, 0)


def test_a_checkpoint_samples_by_the_softmax_of_its_scores():
    observations, masks = parse_position(GAME, "x../.../...").observe()
    scores = inarow.load_player("pretrained:3x3").scores(observations, masks)
    player, expected = inarow.load_player("sample:0.5:pretrained:3x3", seed=0), np.exp(2 * scores)
    chances = player.probabilities(observations, masks)
    np.testing.assert_allclose(chances, expected * masks / (expected * masks).sum(), rtol=1e-5)
    moves = player.act(observations.repeat(20_000, 0), masks.repeat(20_000, 0))
    np.testing.assert_allclose(np.bincount(moves, minlength=9) / 20_000, chances[0], atol=0.015)
    cold, hot = (inarow.audit(f"sample:{heat}:pretrained:3x3") for heat in (0.05, 1))
    assert 0 < cold.o.exploitability < hot.o.exploitability < 191 / 192
    assert hot.help == inarow.audit("pretrained:3x3").help


@pytest.mark.parametrize(
    "text",
    ["sample:0:pretrained:3x3", "sample:pretrained:3x3", "sample:1:random", "sample:1:plan:x"],
)
def test_bad_text_for_a_sampler_is_refused(text):
    with pytest.raises(inarow.InputError, match=r"temperature|sample:TEMPERATURE"):
        inarow.load_player(text)


@pytest.mark.slow
def test_a_run_logs_the_exploitability_that_an_audit_finds(tmp_path):
    run = inarow.train("3x3-ppo", ["steps=2000", "eval.against=[]"], out=tmp_path / "run")
    last, row = tmp_path / "run/checkpoints/last.safetensors", run.last
    assert row["audit/o/exploitability"] == inarow.audit(last).o.exploitability
    sampled = inarow.audit(f"sample:1:{last}").o.exploitability
    assert row["audit/o/sampled_exploitability"] == pytest.approx(sampled)
