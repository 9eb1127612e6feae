"""A run on a large board rates its checkpoints, and picks its best by that."""

import signal
from types import SimpleNamespace

import numpy as np
import pytest

import inarow
from inarow.loading.source import checkpoint_of
from inarow.storage.run import Run
from inarow.training.recording import rating

pytestmark = pytest.mark.slow


class Fading(inarow.Learner):
    """Plays well in its second and third rounds, and otherwise by the numbers of the cells."""

    def __init__(self, shape, settings, seed):
        super().__init__(shape, settings, seed)
        self.rounds, self._minimax = 0, inarow.load_player("minimax:easy", "9x9k4")

    def scores(self, observations, masks):
        scores = np.broadcast_to(np.sin(np.arange(81, dtype=np.float32)), masks.shape).copy()
        if self.rounds in (2, 3):
            moves = self._minimax.act(observations, masks, np.random.default_rng(0))
            scores[np.arange(len(masks)), moves] = 2
        return scores

    def explore(self, observations, masks, progress, rng):
        return (masks * rng.random(masks.shape)).argmax(axis=1)

    def learn(self, episodes, progress, rng):
        self.rounds += 1
        return {}

    def weights(self):
        return {"rounds": np.array([self.rounds])}

    def load_weights(self, weights):
        (self.rounds,) = weights["rounds"]


def config(**evaluation):
    evaluation |= {"every": 1, "against": [], "audit_positions": 0}
    sizes = {"steps": 1800, "parallel_games": 8}
    return {"game": "9x9k4", "learner": {"name": Fading}, "eval": evaluation, **sizes}


def ratings(run):
    return [row["eval/elo"] for row in Run(run.path).metrics()]


@pytest.mark.parametrize("keep", [100, 0])
def test_the_best_checkpoint_is_the_strongest_and_not_the_latest(keep, tmp_path):
    run = inarow.train(config(keep_checkpoints=keep), out=tmp_path)
    first, second, *strong, after = ratings(run)[:5]
    assert first == second == pytest.approx(0, abs=1e-6)
    assert min(strong) > 200 + max(0, after, ratings(run)[-1])
    assert checkpoint_of(run).weights()["rounds"] in (2, 3)
    assert run.best["eval/elo"] == max(strong)


def test_a_rating_near_the_best_is_checked_with_more_games(tmp_path, monkeypatch):
    games, rate = [], rating.performance_rating

    def counting(points, played, rivals):
        games.append(sum(played))
        return rate(points, played, rivals)

    monkeypatch.setattr(rating, "performance_rating", counting)
    inarow.train(config(), ["steps=500"], out=tmp_path)
    assert games == [96, 384, 96]  # as weak as the first, and then far stronger


def test_the_ratings_of_equal_checkpoints_do_not_drift(tmp_path, monkeypatch):
    def coin_flips(_game, _player, _rival, _seat, openings, rng):
        return SimpleNamespace(results=rng.choice([-1, 1], len(openings)))

    monkeypatch.setattr(rating, "play_seat", coin_flips)
    logged = ratings(inarow.train(config(), ["parallel_games=1", "steps=3000"], out=tmp_path))
    assert len(logged) > 60
    assert abs(np.mean(logged[-20:])) < 50


def test_a_resumed_run_has_the_same_ratings(tmp_path):
    def stop(played, *_):
        if played > 900:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        inarow.train(config(keep_checkpoints=2), out=tmp_path / "broken", progress=stop)
    whole = inarow.train(config(keep_checkpoints=2), out=tmp_path / "whole")
    assert ratings(inarow.resume(tmp_path / "broken")) == ratings(whole)


def test_a_run_that_began_without_ratings_goes_on_from_its_latest_checkpoint(tmp_path):
    run = Run(inarow.train(config(), ["steps=1"], out=tmp_path).path)
    run.write_metrics([{k: v for k, v in row.items() if k != "eval/elo"} for row in run.metrics()])
    resumed = inarow.resume(tmp_path, ["steps=1800"])
    assert resumed.best["eval/elo"] > 200
    assert checkpoint_of(resumed).weights()["rounds"] in (2, 3)


def test_damaged_checkpoints_are_passed_over(tmp_path):
    run = Run(inarow.train(config(), ["steps=1200"], out=tmp_path).path)
    for file in run.checkpoints():
        file.write_bytes(file.read_bytes()[:-1])
    resumed = inarow.resume(tmp_path, ["steps=1800"])
    assert resumed.last["eval/elo"] < resumed.best["eval/elo"] - 200
