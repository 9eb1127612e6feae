import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inarow.errors import InputError
from inarow.evaluation.audit.failures import find_failures
from inarow.game.arrays import SEATS, TIE, WIN
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.text.notation import parse_game
from tests.evaluation.policies import Arbitrary, naive_ends
from tests.strategies import games


def ends_of(game, lines):
    return [Board(game).play_all(line[line >= 0].tolist()) for line in lines]


@given(
    games(),
    st.integers(0, 99),
    st.sampled_from(SEATS),
    st.sampled_from([WIN, TIE]),
    st.sampled_from([0, 0.2]),
)
def test_walk_finds_the_same_failures_as_a_naive_one(game, seed, seat, goal, tolerance):
    player = Arbitrary(seed)
    failures = {end for end in naive_ends(game, player, seat, tolerance) if end.result(seat) < goal}
    found = find_failures(game, player, seat, goal, tolerance=tolerance, max_lines=10**6)
    assert found.complete
    assert found.failures == len(found.lines) == len(failures)
    assert set(ends_of(game, found.lines)) == failures
    assert found.worst == min((end.result(seat) for end in failures), default=None)


@pytest.mark.parametrize("text", ["3x3", "3x3+misere", "3x4k3", "4x4+gravity", "2x6k4"])
@pytest.mark.parametrize("seat", SEATS)
@pytest.mark.slow
def test_pruning_loses_no_failure_on_real_games(text, seat):
    game, player = parse_game(text), Arbitrary()
    losses = {end for end in naive_ends(game, player, seat) if end.result(seat) < TIE}
    assert find_failures(game, player, seat, TIE, tolerance=0).failures == len(losses)


def test_lines_replay_when_a_ply_spans_many_batches():
    game, player = parse_game("4x4"), Arbitrary()
    found = find_failures(game, player, "o", TIE, tolerance=0, max_lines=50)
    assert found.positions > 20_000
    lengths = (found.lines >= 0).sum(axis=1)
    assert len(lengths) == 50
    assert lengths[0] == 7
    assert lengths.tolist() == sorted(lengths)
    for line, length in zip(found.lines.tolist(), lengths, strict=True):
        assert Board(game).play_all(line[:length]).winner == "x"
        for ply in range(1, length, 2):
            assert player.act(*Board(game).play_all(line[:ply]).observe()) == line[ply]


def test_the_last_cell_of_a_full_word_is_walked():
    game = Game(8, 8, [[63]])
    found = find_failures(game, Arbitrary(), "o", TIE, stop_at_failure=True)
    assert (found.failures, found.lines[0, :2].tolist()) == (1, [63, -1])


def test_a_beam_is_seeded_bounded_and_never_complete():
    game = parse_game("6x6")
    first, again, other = (
        find_failures(
            game, Arbitrary(), "x", WIN, width=50, tolerance=0.3, rng=np.random.default_rng(seed)
        )
        for seed in (1, 1, 2)
    )
    assert not first.complete
    assert first.positions <= 50 * 18
    assert first.lines.tolist() == again.lines.tolist() != other.lines.tolist()
    assert all(end.result("x") < WIN for end in ends_of(game, first.lines))


def test_a_walk_keeps_within_its_budget():
    found = find_failures(parse_game("5x5"), Arbitrary(), "x", TIE, budget=1000, tolerance=0)
    assert not found.complete
    assert 24 < found.positions <= 1000
    assert found.plies == 6


def test_the_move_played_is_followed_even_if_it_is_not_the_best_scored():
    class Contrary(Arbitrary):
        def act(self, observations, masks, rng=None):
            return masks.argmax(axis=1)

    game = parse_game("3x3")
    losses = {end for end in naive_ends(game, Contrary(), "o") if end.winner == "x"}
    assert losses <= set(
        ends_of(game, find_failures(game, Contrary(), "o", TIE, max_lines=999).lines)
    )


def test_an_illegal_move_is_an_error():
    class Stubborn:
        deterministic = True

        def act(self, observations, masks, rng=None):
            return np.zeros(len(masks), int)

    with pytest.raises(InputError, match="mask rules out"):
        find_failures(parse_game("3x3"), Stubborn(), "x", TIE)
