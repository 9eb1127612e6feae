import shutil
from pathlib import Path

import pytest

import inarow
from inarow.loading.source import checkpoint_of
from inarow.storage.run import Run
from tests.training.tiny import tiny, weights

FORMAT_1 = Path(__file__).parents[1] / "data/format-1"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return inarow.train(tiny(), out=tmp_path_factory.mktemp("finished"))


@pytest.fixture
def run(finished, tmp_path):
    return Run(shutil.copytree(finished.path, tmp_path / "run"))


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def zeroed(path):
    """As a crash may leave it."""
    content = path.read_bytes()
    half = (len(content) + 8 + int.from_bytes(content[:8], "little")) // 2  # of its arrays
    path.write_bytes(content[:half].ljust(len(content), b"\0"))


def assert_refused_and_untouched(run, message, overrides=()):
    def contents():
        files = (path for path in run.path.rglob("*") if path.is_file() and path.name != ".lock")
        return {path: path.read_bytes() for path in files}

    before = contents()
    with pytest.raises(inarow.InputError, match=message):
        inarow.resume(run.path, overrides)
    assert contents() == before


@pytest.mark.parametrize("damage", [Path.unlink, cut, zeroed])
def test_without_its_resume_file_a_run_is_kept_and_can_be_a_parent(damage, run):
    damage(run.resume_file)
    assert_refused_and_untouched(run, f"init={run.last}", ["steps=9000"])


@pytest.mark.parametrize(
    ("edit", "key"),
    [
        ({"game": "3x3+misere"}, "game"),
        ({"game": "4x4"}, "game"),
        ({"seed": 1}, "seed"),
        ({"opponents": {"self": 1}}, "opponents"),
        ({"learner": {"name": "montecarlo"}}, "learner.name"),
    ],
)
def test_an_edited_config_is_refused(edit, key, run, tmp_path):
    old = Run(shutil.copytree(FORMAT_1 / "qlearning", tmp_path / "old"))
    for edited in run, old:
        edited.write_config(edited.config | edit)
        assert_refused_and_untouched(edited, f"was trained with {key}=")


def test_fewer_steps_than_were_played_are_refused(run):
    assert_refused_and_untouched(run, "'steps' cannot be lower", ["steps=1000"])


@pytest.mark.parametrize("damage", [Path.unlink, cut, zeroed])
def test_best_and_last_are_made_again(damage, run, finished):
    damage(run.best)
    damage(run.last)
    with pytest.warns(inarow.Notice, match="best left"):
        assert inarow.resume(run.path).best == finished.best
    for name in "best", "last":
        assert weights(run.path, name) == weights(finished.path, name)


def test_a_zeroed_checkpoint_does_not_play(run):
    zeroed(run.best)
    with pytest.raises(inarow.InputError, match="do not match its checksum"):
        inarow.load_player(run.path)


def test_with_no_copy_of_the_best_the_next_best_takes_its_place(run):
    shutil.rmtree(run.best.parent)
    run.best.parent.mkdir()
    with pytest.warns(inarow.Notice, match="best left"):
        result = inarow.resume(run.path)
    assert checkpoint_of(run.best).step == result.best["step"] == result.last["step"]


@pytest.mark.parametrize("damage", [Path.unlink, cut])
def test_lost_metrics_come_back_as_far_as_they_were_saved(damage, run, finished, tmp_path):
    damage(run.path / "metrics.jsonl")
    with pytest.warns(inarow.Notice, match="was lost"):
        result = inarow.resume(run.path)
    assert (result.best, result.last) == (finished.best, finished.last)
    assert len(run.checkpoints()) == len(Run(finished.path).checkpoints())

    old = Run(shutil.copytree(FORMAT_1 / "qlearning", tmp_path / "old"))
    damage(old.path / "metrics.jsonl")
    assert_refused_and_untouched(old, "missing or cut short")


def test_a_run_resumes_from_another_folder_and_after_its_opponent_moved(run, monkeypatch):
    monkeypatch.chdir(run.path.parent)
    child = Run(inarow.train(tiny(opponents={"run": 1}, steps=1), out="child").path.absolute())
    monkeypatch.chdir(child.path)
    inarow.resume(child.path, ["steps=400"])
    Path("elsewhere").mkdir()
    moved = run.path.rename(child.path / "elsewhere/run")
    child.write_config(child.config | {"opponents": {str(moved): 1}})
    assert inarow.resume(child.path, ["steps=800"]).last["step"] >= 800
