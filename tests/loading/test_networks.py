import json

import numpy as np
import onnxruntime
import pytest
import torch

import inarow
from inarow.agents.networks.layers import planes_of
from inarow.loading.networks import load_network
from tests.learners.games import random_games

pytestmark = pytest.mark.slow


def test_a_checkpoints_module_gives_its_players_scores():
    module, planes = load_network("pretrained:3x3")
    games = random_games("3x3", 5)
    cells, grid = module(planes(games.observations, games.masks))
    scores = inarow.load_player("pretrained:3x3").scores(games.observations, games.masks)
    assert np.array_equal((cells + grid[:, None]).detach().numpy(), scores)


def test_a_player_without_a_network_is_refused():
    with pytest.raises(inarow.InputError, match="random has no network"):
        load_network("random")


@pytest.fixture
def player(request, tmp_path):
    """Shallow networks, as an export takes a second or two for each layer."""
    if isinstance(request.param, str):
        return request.param
    game, section = request.param
    config = {"game": game, "steps": 1500, "learner": section}
    config["eval"] = {"against": [], "audit_positions": 0, "accuracy_positions": 20, "early": False}
    return inarow.train(config, out=tmp_path / "run").path


PATTERNS = {"name": "dqn", "network": "patterns", "hidden": [32, 32]}


@pytest.mark.parametrize(
    ("player", "game"),
    [
        ("pretrained:3x3", "3x3"),
        (("3x3", {"name": "ppo", "network": "conv", "hidden": [8]}), "4x5k3"),
        (("3x4+gravity", PATTERNS | {"column_hidden": [8]}), "3x4+gravity"),
        (("3x3", PATTERNS | {"nearby": True}), "7x10k3"),
    ],
    indirect=["player"],
)
@pytest.mark.filterwarnings("ignore::inarow.Notice")
def test_an_export_gives_its_players_scores_in_onnxruntime(player, game, cli, tmp_path):
    path = tmp_path / "new/network.onnx"
    outcome = cli("export", player, "--out", path, "--game", game, "--json")
    assert json.loads(outcome.out) == {"path": str(path)}
    session, games = onnxruntime.InferenceSession(path), random_games(game, 10)
    scores = inarow.load_player(player, game).scores(games.observations, games.masks)
    planes = planes_of(games.observations, games.masks).numpy()
    assert [output.name for output in session.get_outputs()] == ["scores", "grid"]
    for count in 1, 2, 53:
        exported, grid = session.run(None, {"planes": planes[-count:]})
        np.testing.assert_allclose(exported, scores[-count:], atol=1e-3, rtol=1e-3)
        assert grid.shape == (count,)
    told = json.loads(session.get_modelmeta().custom_metadata_map["inarow"])
    assert (told["knowledge"], told["help"]) == (
        *map(inarow.info(player).get, ["knowledge", "help"]),
    )
    assert b"networks.py" not in path.read_bytes()


@pytest.mark.filterwarnings("ignore::torch.jit.TracerWarning", "ignore::DeprecationWarning")
def test_the_pattern_network_can_be_traced():
    module, planes = load_network("pretrained:connect4")
    games = random_games("connect4", 2)
    given = planes(games.observations, games.masks)
    torch.testing.assert_close(torch.jit.trace(module, given[:2])(given), module(given))


def test_an_export_never_replaces_a_file_of_another_kind(tmp_path):
    with pytest.raises(inarow.InputError, match=r"ends in \.onnx"):
        inarow.export("pretrained:3x3", tmp_path / "best.safetensors")
