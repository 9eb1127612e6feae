import numpy as np
import pytest

from inarow.agents.catalog import build_learner
from inarow.storage.config_loading import load_config
from inarow.training.opponents.mix import TrainingOpponents
from inarow.training.opponents.snapshots import Snapshots
from inarow.training.rounds import LEARNER
from inarow.training.trainer import Trainer
from tests.training.rounds import Extreme, play_round, random_round
from tests.training.tiny import tiny


def mix_of(*overrides):
    settings = load_config(tiny(parallel_games=4000), overrides)
    return TrainingOpponents(settings, build_learner(settings.game, settings.learner, 0))


def test_opponents_come_by_weight_in_both_seats_and_stay_for_the_whole_game():
    mix = mix_of("opponents={self: 1, 'py:tests.training.tiny:highest': 3}", "openings.share=0")
    plan = mix.plan(Extreme(-1).act, np.random.default_rng(0))
    learner_moves = (plan.sides == LEARNER).tolist()
    for seats, share in ([True, True], 1 / 4), ([True, False], 3 / 8), ([False, True], 3 / 8):
        assert learner_moves.count(seats) / 4000 == pytest.approx(share, abs=0.03)
    episodes = play_round(plan, np.random.default_rng(0))
    lowest, highest = (Extreme(direction).act(None, episodes.masks) for direction in (-1, 1))
    assert np.array_equal(episodes.actions, np.where(episodes.own, lowest, highest))


def test_openings_have_the_configured_share_and_lengths():
    mix = mix_of("opponents={self: 1}", "openings={share: 0.6, plies: 3}")
    starts = mix.plan(Extreme(1).act, np.random.default_rng(0)).starts
    plies = np.bitwise_count(starts).sum(axis=1).astype(int)
    assert np.bincount(plies) / 4000 == pytest.approx([0.4, 0.2, 0.2, 0.2], abs=0.03)


@pytest.mark.parametrize("learner", ["qlearning", "dqn"])
def test_a_snapshot_is_a_frozen_copy(learner):
    trainer = Trainer(load_config(tiny(learner, opponents={"self": 1})))
    trainer.train_round()
    snapshots = Snapshots(trainer.config)
    snapshots.add(trainer.learner.weights())
    episodes = random_round(trainer.config.game)
    seen = episodes.observations, episodes.masks
    before = trainer.player.scores(*seen)
    trainer.train_round()
    assert np.array_equal(snapshots.draw(np.random.default_rng(0)).scores(*seen), before)
    assert not np.array_equal(trainer.player.scores(*seen), before)
