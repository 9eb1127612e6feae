"""What `explore` notes comes back in `Episodes`, and labels follow from what a learner searched."""

from dataclasses import replace

import numpy as np
import pytest

import inarow
from inarow.agents.players.random import RandomPlayer
from inarow.game.arrays import FORFEIT
from inarow.game.text.notation import parse_position
from inarow.training.rounds import episodes_of, play_here
from tests.training.rounds import play_round, self_play_plan
from tests.training.tiny import tiny, weights

GAME = inarow.load_game("3x3")


def noting(observations, masks, rng):
    """Notes that can be checked against the position and the move that they come back with."""
    moves, grids = (
        RandomPlayer().act(observations, masks, rng),
        observations.reshape(*masks.shape, 2),
    )
    by_cell = {"grid": grids, "move": np.eye(masks.shape[1], dtype=np.float32)[moves]}
    return inarow.Explored(moves, by_cell, {"marks": 1 + grids.sum(axis=(1, 2))})


def forfeiting(observations, masks, rng):
    moves = RandomPlayer().act(observations, masks, rng)
    return np.where(rng.random(len(moves)) < 0.1, FORFEIT, moves)


@pytest.mark.parametrize("shard", [None, 7])
@pytest.mark.parametrize("symmetry", [False, True])
@pytest.mark.parametrize("text", ["3x3", "3x5", "4x5+gravity", "9x9k4"])
def test_each_move_of_the_learner_has_its_notes_turned_with_its_game(text, symmetry, shard):
    game, rng = inarow.load_game(text), np.random.default_rng(0)
    starts, _ = inarow.batch.random_openings(game, rng.integers(4, size=60), rng)
    plan = replace(
        self_play_plan(game, 60, noting),
        starts=starts,
        opponents=[forfeiting],
        sides=rng.integers(2, size=(60, 2)),
    )
    episodes = episodes_of(game, play_here(plan, plan.shards(shard, rng)), symmetry and rng)
    assert 10 < len(episodes.ends) < 60
    for some in episodes, *episodes.batches(50):
        own, grids = some.own, some.observations.reshape(*some.masks.shape, 2)
        assert np.array_equal(some.notes["grid"], grids * own[:, None, None])
        assert np.array_equal(some.notes["move"], np.eye(game.cells)[some.actions] * own[:, None])
        assert np.array_equal(some.notes["marks"], (1 + grids.sum(axis=(1, 2))) * own)


def test_a_note_may_be_left_out_of_some_turns_and_its_array_used_again():
    room = np.zeros(5)

    def explore(observations, masks, rng):
        room[:] = turn = observations[0].sum()
        moves = masks.argmax(axis=1)
        return inarow.Explored(moves, by_position={"turn": room}) if turn % 2 else moves

    episodes = play_round(self_play_plan(GAME, 5, explore), np.random.default_rng(0))
    assert episodes.notes["turn"].tolist() == [0, 1, 0, 3, 0, 5, 0] * 5


@pytest.mark.parametrize(
    ("notes", "message"),
    [
        (lambda masks: {"by_cell": {"a": masks.reshape(-1, 3, 3)}}, r"begin with \(5, 9\)"),
        (lambda masks: {"by_position": {"a": 0.5}}, r"begin with \(5,\)"),
        (lambda masks: {"by_cell": {"a": masks}, "by_position": {"a": masks}}, "both"),
        (lambda masks: {"by_position": {"a": masks[:, : masks[0].sum()]}}, "differ in shape"),
    ],
)
def test_notes_that_do_not_fit_are_explained(notes, message):
    def explore(observations, masks, rng):
        return inarow.Explored(masks.argmax(axis=1), **notes(masks))

    with pytest.raises(inarow.InputError, match=message):
        play_round(self_play_plan(GAME, 5, explore), np.random.default_rng(0))


class Settings(inarow.LearnerSettings):
    searches: str = "nothing"
    when: str = "explore"


class Told(inarow.Learner):
    """It has no weights, and a model that knows nothing."""

    settings_class = Settings
    games_per_shard = 8

    def search(self, when, observations, masks):
        made_up = inarow.FoundRules(*GAME.shape, GAME.patterns)
        rules = {"found": self.found_rules, "real": GAME, "made-up": made_up}.get(
            self.settings.searches
        )
        if rules and when == self.settings.when:
            inarow.puct_search(
                rules, inarow.Guide(*self.search_model()), observations, masks, simulations=2
            )

    def search_model(self):
        return lambda _, masks: (masks, np.zeros(len(masks))), 1.5

    def scores(self, observations, masks):
        self.search("scores", observations, masks)
        return np.zeros(masks.shape, np.float32)

    def explore(self, observations, masks, progress, rng):
        self.search("explore", observations, masks)
        return RandomPlayer().act(observations, masks, rng)

    def learn(self, episodes, progress, rng):
        self.search("learn", episodes.observations, episodes.masks)

    def weights(self):
        return {}

    def load_weights(self, weights):
        assert not weights


class Finding(Told):
    finds_rules = True


@pytest.mark.parametrize("when", ["explore", "learn", "scores"])
@pytest.mark.parametrize(
    ("learner", "searches", "knowledge"),
    [
        (Told, "nothing", []),
        (Told, "real", ["simulator"]),
        (Told, "made-up", ["simulator"]),
        (Finding, "nothing", ["rule-family"]),
        (Finding, "found", ["rule-family", "planning"]),
        (Finding, "real", ["rule-family", "simulator"]),
    ],
)
def test_labels_follow_from_what_the_learner_searched_and_not_its_opponents(
    learner, searches, knowledge, when, tmp_path
):
    section = {"name": learner, "searches": searches, "when": when}
    config = tiny(
        steps=300, threads=2, opponents={"self": 1, "mcts:2": 1}, exploiter={}, snapshots={}
    )
    inarow.train(config | {"learner": section}, out=tmp_path)
    assert list(inarow.info(tmp_path / "checkpoints/last.safetensors")["knowledge"]) == knowledge


@pytest.mark.slow
def test_a_learner_of_your_own_keeps_its_rules_and_is_played_by_a_search_of_them(tmp_path):
    config = tiny(game="3x3+misere", opponents={"self": 1}, exploiter={}, snapshots={})
    config["learner"] = {"name": Finding}
    whole = inarow.train(config, out=tmp_path / "whole")
    inarow.train(config, {"steps": 200}, out=tmp_path / "halves")
    assert weights(inarow.resume(tmp_path / "halves", {"steps": 2000}).path) == weights(whole.path)

    own, text = (
        {"learner": f"py:{__name__}:Finding"},
        f"search:2000:{whole.path}/checkpoints/last.safetensors",
    )
    can_complete = parse_position(GAME, "xx./oo./...").observe()
    for game in "3x3+misere", "3x3":  # whatever the real game is, it avoids three in a row
        assert inarow.load_player(text, game, **own).act(*can_complete) != [2]
