"""Nothing but the time depends on the number of threads."""

import threading

import numpy as np
import pytest

import inarow
from inarow import threads
from inarow.agents.networks import layers
from inarow.storage.config_loading import load_config
from inarow.storage.run import Run
from inarow.training.trainer import Trainer
from tests.training.tiny import LEARNERS, tiny, weights

pytestmark = pytest.mark.slow

COMPILED = {"name": "gumbel", "network": "patterns", "nearby": True, "hidden": [32, 32]}
MIX = {"self": 2, "snapshots": 1, "minimax:depth=1": 1, "mcts:4": 1, "random": 1}
CONFIGS = {
    **{name: tiny(name, parallel_games=160) for name in ("dqn", "ppo", "alphazero", "gumbel")},
    "compiled": tiny(
        game="9x9k4", opponents=MIX, exploiter={}, symmetry=True, parallel_games=40, steps=2500
    )
    | {"learner": COMPILED | {"simulations": 8, "batch_size": 96, "optimiser": "muon"}},
    "prover": load_config(
        "auto", ["game=3x4+gravity", "learner.batch_size=512", "steps=60000", "eval.games=4"]
    ),
}
threads_seen = set()


def lowest(observations, masks):
    threads_seen.add(threading.current_thread())
    return masks.argmax(axis=1)


@pytest.fixture
def spread_parts(monkeypatch):
    """Makes even tiny networks worth cutting, and gathers the names of the work that is shared."""
    names, spread_lazily = set(), threads.spread_lazily
    monkeypatch.setattr(layers, "_SHARD_PRODUCTS", 1)

    def noting(work, parts, if_safe=True):
        def noted(part):
            if threading.current_thread() is not caller:
                names.add(work.__name__)
            return work(part)

        caller = threading.current_thread()
        return spread_lazily(noted, parts, if_safe)

    for module in "evaluation.gauntlet", "threads":
        monkeypatch.setattr(f"inarow.{module}.spread_lazily", noting)
    return names


@pytest.mark.parametrize(
    ("name", "spread"),
    [
        ("dqn", {"backward_pass"}),
        ("ppo", {"backward_pass", "predict_from"}),
        ("alphazero", {"play", "backward_pass"}),
        ("gumbel", {"play", "backward_pass"}),
        ("compiled", {"play", "gradient_of", "search_part"}),
        ("prover", {"backward_pass", "answer_part", "_step_together"}),
    ],
)
def test_the_weights_are_the_same_also_if_the_count_changes_on_resuming(
    name, spread, spread_parts, tmp_path
):
    def stop_after_a_while(step, steps, row):
        if step > alone.last["step"] * 0.8:
            raise inarow.interrupts.Interrupted(2)

    alone = inarow.train(CONFIGS[name], {"threads": 1}, out=tmp_path / "one")
    assert not spread_parts
    with pytest.raises(KeyboardInterrupt):
        inarow.train(
            CONFIGS[name], {"threads": 3}, out=tmp_path / "more", progress=stop_after_a_while
        )
    shared = inarow.resume(tmp_path / "more", {"threads": 2})
    assert weights(shared.path) == weights(alone.path)
    assert spread <= spread_parts
    for ours, theirs in zip(Run(shared.path).metrics(), Run(alone.path).metrics(), strict=True):
        assert {key for key in theirs if ours[key] != theirs[key] and "second" not in key} <= {
            "time/threads"
        }


def test_a_run_takes_all_cores_unless_its_learner_may_not_be_safe(tmp_path, monkeypatch):
    monkeypatch.setattr(threads, "usable_cores", lambda: 3)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    own_network = {"learner.network": "py:examples.own_network:Net", "learner.hidden": [128, 128]}
    for number, (changes, count) in enumerate([({}, 3), (own_network, 1)]):
        result = inarow.train(tiny("dqn", steps=100), changes, out=tmp_path / str(number))
        assert result.last["time/threads"] == count


def test_a_player_of_your_own_is_asked_only_on_your_thread(tmp_path):
    own = f"py:{__name__}:lowest"
    inarow.train(CONFIGS["compiled"], {"threads": 2, "opponents": {own: 1}}, out=tmp_path)
    inarow.evaluate(f"search:8:{tmp_path}", against=own, games=6, threads=2)
    assert threads_seen == {threading.current_thread()}


@pytest.mark.parametrize("name", [*LEARNERS, "compiled"])
def test_exploring_changes_nothing_in_a_learner(name):
    trainer = Trainer(load_config(CONFIGS.get(name) or tiny(name)))
    for _ in range(2):
        trainer.advance()
    learner, game, rng = trainer.learner, trainer.config.game, np.random.default_rng(0)
    seen = inarow.batch.observe(game, inarow.batch.random_openings(game, np.arange(50) % 5, rng)[0])

    def state_and_moves():
        state = {name: array.tobytes() for name, array in trainer.state()[1].items()}
        explored = learner.explore(*seen, 0.5, np.random.default_rng(1))
        return state, getattr(explored, "moves", explored).tolist()

    assert state_and_moves() == state_and_moves()


def test_matches_and_audits_are_the_same_on_any_number_of_threads(spread_parts):
    def measured(count):
        against = ["minimax:depth=2", "mcts:20", "sample:1:pretrained:gomoku"]
        matches = inarow.evaluate(
            "search:20:pretrained:gomoku", against=against, games=4, threads=count
        )
        tested = inarow.evaluate("pretrained:4x4", against="random", sprt=(0, 50), threads=count)
        return [*matches], [*tested], inarow.audit("pretrained:4x4", sample=100, threads=count)

    assert measured(1) == measured(3)
    assert {"play_batch", "predict_from", "_ask"} <= spread_parts
