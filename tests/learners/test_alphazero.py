import numpy as np
import pytest

import inarow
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
    (visits,) = inarow.puct_search(
        game, inarow.Guide(ignorant), *board.observe(), simulations=3000
    ).visits
    assert visits.sum() == visits[list(board.legal_moves)].sum() == 3000
    assert visits.argmax() == right_move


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
