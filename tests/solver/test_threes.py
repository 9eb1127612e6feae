import numpy as np
import pytest

import inarow
from inarow.game import batch
from inarow.game.tally import make_tally, set_position
from inarow.game.text.notation import parse_position
from inarow.solver.threats.forcing import MAX_PLIES, forced_win, make_forcing
from inarow.solver.threats.threes import make_threes, win_by_threes

pytestmark = pytest.mark.slow


def wins_in(game, positions, nodes):
    """For each position: the plies and the move of a win by threes, and of one by fours alone."""
    tally, forcing, threes, table = make_tally(), make_forcing(), make_threes(), np.zeros(4096, int)
    for position in positions:
        set_position(game.compiled, tally, position)
        before = tally["key"], tally["turn"]
        plies, move = win_by_threes(game.compiled, tally, forcing, threes, table, nodes)
        assert (tally["key"], tally["turn"]) == before
        forcing["node_limit"] = forcing["nodes"] + 100_000
        yield plies, move, forced_win(game.compiled, tally, forcing, MAX_PLIES)


@pytest.mark.parametrize(("text", "plies"), [("5x5", 3), ("5x6", 4), ("5x5+squares", 3)])
@pytest.mark.parametrize("nodes", [40, 2000])
def test_each_win_that_it_claims_is_one_and_some_need_a_three(text, plies, nodes):
    game, rng = inarow.load_game(text), np.random.default_rng(0)
    positions, _ = batch.random_openings(game, plies + rng.integers(8, size=300), rng)
    lengths, moves, by_fours = np.array([*wins_in(game, positions, nodes)]).T
    values = inarow.Solver(game).move_values(positions[lengths > 0])
    assert (values[np.arange(len(values)), moves[lengths > 0]] == 1).all()
    assert ((lengths > 0) & (by_fours == 0)).sum() >= 3


@pytest.mark.parametrize("text", ["5x6+gravity", "4x4+misere"])
def test_it_claims_nothing_where_a_mark_can_hurt_its_owner(text):
    game = inarow.load_game(text)
    positions, _ = batch.random_openings(game, np.full(50, 9), np.random.default_rng(0))
    assert not any(plies for plies, _, _ in wins_in(game, positions, 1000))


def test_two_open_threes_at_once_win_and_a_blocked_two_does_not():
    game = inarow.load_game("gomoku")
    boards = [parse_position(game, text) for text in ("f8a1 g8a15 h6o1 h7o15", "f8e8 g8a15")]
    (plies, move, by_fours), open_ = wins_in(game, [board.positions[0] for board in boards], 2000)
    assert plies >= 5  # which is the quickest
    assert (move, by_fours, open_[0]) == (112, 0, 0)
