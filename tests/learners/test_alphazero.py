import numpy as np
import pytest

import inarow
from inarow.agents.catalog import build_learner, learner_settings
from inarow.agents.search.policies import Search, puct
from inarow.game import batch
from inarow.game.text.notation import parse_position
from tests.training.tiny import tiny


@pytest.mark.parametrize(
    ("text", "position", "right_move"),
    [
        ("3x3", "xx./oo./...", 2),  # win rather than block
        ("3x3", "x../oo./..x", 5),  # block
        ("3x3", "x../.../...", 4),  # the only reply that holds the tie
        ("3x3+misere", "xox/.../o..", 3),
        ("4x4+gravity", "..../x.../xo../xo..", 0),
    ],
)
def test_search_alone_finds_the_right_move(text, position, right_move):
    game = inarow.load_game(text)

    def ignorant(observations, masks):
        masks = masks.astype(np.float32)
        return masks / masks.sum(axis=1, keepdims=True), np.zeros(len(masks), np.float32)

    board = parse_position(game, position)
    (visits,) = puct(Search(game.compiled, ignorant, 3000, 1.5), board.positions).visits
    assert visits.sum() == visits[list(board.legal_moves)].sum() == 3000
    assert visits.argmax() == right_move


def test_search_targets_turn_with_the_grid_only_where_symmetry_is_allowed():
    game = inarow.load_game("3x3")
    learner = build_learner(game, learner_settings({"name": "alphazero", "simulations": 99}), 0)
    seen = [parse_position(game, text).observe()[0] for text in (".ox/.ox/...", "x../.../...")]

    def policies():
        learner.explore(*parse_position(game, "xx./oo./...").observe(), 0, np.random.default_rng(0))
        return learner.take_searches(np.concatenate(seen))[0]

    assert not policies().any()
    learner.use_symmetries(game.symmetries)
    turned, unsearched = policies()
    assert turned.argmax() == 8
    assert not unsearched.any()


@pytest.mark.slow
def test_a_checkpoint_plays_and_is_audited_with_search_or_without(tmp_path):
    inarow.train(tiny("alphazero", steps=1), out=tmp_path)
    assert inarow.audit(tmp_path).x.verdict == "refuted"
    assert inarow.audit(f"search:400:{tmp_path}", sample=50).x.verdict == "proven"

    game, player = inarow.load_game("3x3"), inarow.load_player(f"search:20:{tmp_path}")
    positions, _ = batch.random_openings(game, np.arange(40) % 7, np.random.default_rng(0))
    singly = [player.scores(*batch.observe(game, position[None])) for position in positions]
    assert np.array_equal(player.scores(*batch.observe(game, positions)), np.concatenate(singly))


def test_only_networks_play_with_search(tmp_path):
    inarow.train(tiny(steps=1), out=tmp_path)
    with pytest.raises(inarow.InputError, match="needs a network"):
        inarow.load_player(f"search:8:{tmp_path}")
