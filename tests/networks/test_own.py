import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from torch import nn
from torch.nn.utils.parametrizations import spectral_norm

from inarow import InputError, Notice, audit, info, load_network, load_player, resume, train
from inarow.storage.run import Run
from tests.examples import inarow as inarow
from tests.examples import verdicts
from tests.learners.games import pattern_learner, random_games
from tests.training.tiny import weights

pytestmark = pytest.mark.slow

HERE = "py:tests.networks.test_own"


def noisy(shape, outputs):
    inputs = shape[0] * shape[1] * 3
    layers = nn.Linear(inputs, 16), nn.BatchNorm1d(16), nn.Dropout(0.5), nn.Linear(16, outputs)
    return nn.Sequential(nn.Flatten(), *layers)


def too_few_outputs(shape, outputs):
    return noisy(shape, outputs - 1)


def for_another_board(shape, outputs):
    return noisy((5, 5), outputs)


def no_module(shape, outputs):
    return "net"


class Plain(nn.Module):
    def __init__(self, shape, outputs):
        super().__init__()
        self.first, self.last = nn.Conv2d(3, 4, 3, padding=1), nn.Linear(36, outputs)

    def forward(self, planes):
        return self.last(self.first(planes.permute(0, 3, 1, 2)).relu().flatten(1))


def channels_last(shape, outputs):
    return Plain(shape, outputs).to(memory_format=torch.channels_last)


def compiled(shape, outputs):
    return torch.compile(Plain(shape, outputs), backend="eager")


def in_bfloat16(shape, outputs):
    return Plain(shape, outputs).bfloat16()


def frozen(shape, outputs):
    network = Plain(shape, outputs)
    network.first.requires_grad_(False)
    return network


def normed(shape, outputs):
    network = Plain(shape, outputs)
    spectral_norm(network.last)
    return network


class Single(Plain):
    def forward(self, planes):
        return super().forward(planes.float())


class Autocast(Plain):
    def forward(self, planes):
        with torch.autocast("cpu", torch.bfloat16):
            return super().forward(planes)


class Masking(Plain):
    def __init__(self, shape, outputs):
        super().__init__(shape, outputs)
        self.register_buffer("illegal", torch.tensor(-torch.inf))

    def forward(self, planes):
        legal = nn.functional.pad(planes[..., 2].flatten(1), (0, 1), value=1)
        return super().forward(planes).where(legal > 0, self.illegal)


class Squeezing(Plain):
    def forward(self, planes):
        return super().forward(planes).squeeze()


def config(network, name="dqn", **changes):
    learner = {"name": name, "network": network, "average_over": 4, "batch_size": 64}
    quick = {"against": "random", "games": 2, "audit_positions": 0, "early": False}
    return {"steps": 600, "parallel_games": 32, "learner": learner, "eval": quick, **changes}


@pytest.mark.parametrize("name", ["dqn", "ppo", "alphazero"])
def test_batch_norm_and_dropout_act_in_training_only_and_resume_exactly(name):
    settings = {"network": f"{HERE}:noisy", "average_over": 4, "optimiser": "muon"}
    first, resumed = (pattern_learner("3x3", name, **settings) for _ in range(2))
    episodes, global_state = random_games("3x3", 100), torch.get_rng_state()
    first.learn(episodes, 0, np.random.default_rng(0))
    assert torch.equal(global_state, torch.get_rng_state())
    resumed.load_weights(first.weights())
    resumed.load_training_state(first.training_state())
    for learner in first, resumed:
        torch.rand(1)  # what the process draws in between must not matter
        learner.learn(episodes, 0, np.random.default_rng(1))
    assert all(map(np.array_equal, first.weights().values(), resumed.weights().values()))

    averaged, current = first.average.body[2], first.network.body[2]
    assert 0 < (averaged.running_mean - current.running_mean).norm() < averaged.running_mean.norm()
    assert averaged.num_batches_tracked == current.num_batches_tracked > 0
    scores = first.scores(episodes.observations, episodes.masks)
    alone = first.scores(episodes.observations[3:4], episodes.masks[3:4])
    assert np.abs(alone - scores[3]).max() < 1e-5
    planes = first.planes(episodes.observations, episodes.masks)
    outputs = (first.training_outputs(planes, np.random.default_rng(seed))[0] for seed in (0, 1))
    assert not torch.allclose(*outputs)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("too_few_outputs", r"to \(n, 10\), but for n = 2 it gave \(2, 9\)"),
        ("for_another_board", r"planes \(n, 3, 3, 3\) .* but for n = 2 it failed"),
        ("Squeezing", r"for n = 1 it gave \(10,\)"),
        ("in_bfloat16", "use autocast"),
        ("no_module", "must be a torch.nn.Module"),
        ("HERE", r"as Net\(shape, outputs\)"),
        ("missing", "has no 'missing'"),
    ],
)
def test_a_network_that_does_not_fit_is_refused_with_the_cause(name, cause):
    with pytest.raises(InputError, match=cause):
        pattern_learner("3x3", network=f"{HERE}:{name}")


@pytest.mark.usefixtures("brief_determinism_test")
def test_the_example_is_proven_and_its_code_is_imported_only_when_permitted(inarow, cli):
    inarow("train own_network.yaml --out runs/own")
    assert "--learner py:own_network:Net" in cli("audit", "runs/own").err
    assert verdicts(inarow("audit runs/own --learner py:own_network:Net")) == ("proven", "proven")


@pytest.mark.parametrize("optimiser", ["adam", "muon"])
def test_weights_with_other_strides_resume_exactly(optimiser):
    settings = {"network": f"{HERE}:channels_last", "optimiser": optimiser, "decay_steps": 2}
    first, resumed = (pattern_learner("3x3", **settings) for _ in range(2))
    first.learn(episodes := random_games("3x3", 100), 0, np.random.default_rng(0))
    resumed.load_weights(first.weights())
    resumed.load_training_state(first.training_state())
    for learner in first, resumed:
        learner.learn(episodes, 0, np.random.default_rng(1))
    assert all(map(np.array_equal, first.weights().values(), resumed.weights().values()))


def test_the_average_keeps_a_spectral_norm_of_one():
    learner = pattern_learner("3x3", network=f"{HERE}:normed", average_over=100, learning_rate=0.03)
    for seed in range(30):
        learner.learn(random_games("3x3", 100, seed), 0, np.random.default_rng(seed))
    norm = torch.linalg.matrix_norm(learner.average.body.last.weight, 2)
    assert norm.item() == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("name", ["dqn", "planner", "ppo", "alphazero"])
@pytest.mark.parametrize("network", [Single, Autocast, Masking, frozen])
def test_a_module_as_people_write_it_trains_resumes_and_guides_a_search(network, name, tmp_path):
    result = train(config(network, name), out=tmp_path)
    resume(result, ["steps=900"])
    assert weights(tmp_path) != weights(tmp_path, f"step-{0:012}")
    player = load_player(f"search:4:{Run(tmp_path).last}", learner=result.own_code)
    games = random_games("3x3", 5)
    together = player.scores(games.observations, games.masks)
    alone = [player.scores(games.observations[[i]], games.masks[[i]])[0] for i in range(len(games))]
    assert np.array_equal(together, alone)
    assert audit(result).o.verdict == "refuted"


def test_what_a_config_cannot_name_is_refused_with_what_to_write():
    class Local(Plain):
        pass

    with pytest.raises(InputError, match=r"py:module:name.*top level"):
        train(config(Local))
    with pytest.raises(InputError, match="py:module:Net"):
        train(config(Plain((3, 3), 10)))


@pytest.mark.parametrize("network", [Plain, compiled])
@pytest.mark.parametrize("saved_from", [Plain, compiled])
def test_init_takes_a_state_dict_or_a_checkpoint_compiled_or_not(saved_from, network, tmp_path):
    module, file = saved_from((3, 3), 10), tmp_path / "supervised.safetensors"
    save_file(module.state_dict(), file)
    with pytest.warns(Notice, match="Loaded 4 tensors, 482 numbers"):
        first = train(config(saved_from, init=file), out=tmp_path / "first")
    assert f"Started from {file} (a plain state dict)" in repr(first)
    start = first.path / f"checkpoints/step-{0:012}.safetensors"
    second = train(config(network, init=start), out=tmp_path / "second")
    assert f"Started from {start} (step 0 on 3x3)" in repr(second)
    loaded, _ = load_network(second.path / "checkpoints" / start.name, learner=second.own_code)
    assert all(map(torch.equal, loaded.parameters(), module.parameters()))
    assert info(second)["knowledge"] == ["outside-weights"]


def test_a_state_dict_that_does_not_fit_is_refused_with_the_cause(tmp_path):
    save_file({"first.weight": torch.zeros(4, 3, 3, 3)}, file := tmp_path / "part.safetensors")
    with pytest.raises(InputError, match=r"a plain state dict.*Missing.*first\.bias"):
        train(config(Plain, init=file), out=tmp_path / "run")
