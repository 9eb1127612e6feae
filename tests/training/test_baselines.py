"""The presets `dqn`, `ppo` and `alphazero`, on a game that they were not tuned on."""

import pytest

import inarow

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("preset", "steps", "knowledge"),
    [("dqn", 150_000, []), ("ppo", 150_000, []), ("alphazero", 15_000, ["simulator"])],
)
def test_a_baseline_learns_another_game_with_no_help(preset, steps, knowledge, tmp_path):
    changes = {"game": "3x3", "steps": steps, "eval.early": False, "eval.games": 2}
    result = inarow.train(preset, changes, out=tmp_path)
    labels = inarow.info(result)
    assert ([*labels["knowledge"]], [*labels["help"]]) == (knowledge, [])
    assert result.last["accuracy/overall"] > 0.8  # random play has 0.4
