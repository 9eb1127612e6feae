import numpy as np
import pytest

import inarow
from inarow.loading.networks import load_network
from tests.learners.games import random_games


def test_a_checkpoints_module_gives_its_players_scores():
    module, planes = load_network("pretrained:3x3")
    games = random_games("3x3", 5)
    cells, grid = module(planes(games.observations, games.masks))
    scores = inarow.load_player("pretrained:3x3").scores(games.observations, games.masks)
    assert np.array_equal((cells + grid[:, None]).detach().numpy(), scores)


def test_a_player_without_a_network_is_refused():
    with pytest.raises(inarow.InputError, match="random has no network"):
        load_network("random")
