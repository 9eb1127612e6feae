"""The one rule for files that exist, through each command that writes."""

import errno
import os
import re
import shutil
from pathlib import Path

import pytest

import inarow
from inarow import outputs
from inarow.loading.source import checkpoint_of

MINE = b"the user's own"
WRITERS = {
    "games.txt": "eval random --against random --games 2 --save-games",
    "wrong.jsonl": "audit minimax:easy --budget 1 --sample 20 --max-calls 50 --mistakes",
    "data.npz": "dataset 3x3 --sample 5 --out",
}
TINY_RUN = {"learner": {"name": "qlearning"}, "steps": 1, "eval": {"audit_positions": 0}}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def fill_the_disk(monkeypatch, after):
    """So many more files can be written."""
    left = iter(range(after))

    def fsync(_):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_that_exists_is_replaced_only_with_force(cli, name):
    Path(name).write_bytes(MINE)
    refused = cli(*WRITERS[name].split(), name)
    assert (refused.status, refused.out, contents()) == (2, "", {Path(name): MINE})
    assert "--force" in refused.err
    assert cli(*WRITERS[name].split(), name, "--force").status == 0
    assert Path(name).read_bytes() != MINE


def test_export_replaces_no_file_unasked(cli):
    Path("net.onnx").write_bytes(MINE)
    assert "--force" in cli("export", "pretrained:3x3", "--out", "net.onnx").err
    assert contents() == {Path("net.onnx"): MINE}


@pytest.mark.parametrize(
    "line",
    [
        "audit net.onnx --mistakes net.onnx",
        "audit net.onnx --mistakes link",
        "audit net.onnx --answers ./net.onnx",
        "audit search:2:net.onnx --mistakes run/../net.onnx",
        "audit run --mistakes run/config.yaml",
        "audit py:agent:act --mistakes agent.py",
        "audit random --positions players.csv --mistakes players.csv",
        "audit random --answers new --mistakes new",
        "eval random --against net.onnx --save-games net.onnx",
        "eval random --game game.yaml --save-games game.yaml",
        "eval random --opening-file players.csv --save-games players.csv",
        "compare random --opening-file players.csv --out .",
        "export net.onnx --out net.onnx",
    ],
)
def test_an_input_is_not_replaced_even_with_force(cli, line):
    shutil.copy(checkpoint_of("pretrained:3x3").path, "net.onnx")
    shutil.copytree(Path(__file__).parent / "data/format-1/qlearning", "run")
    Path("link").symlink_to("net.onnx")
    Path("agent.py").write_text("act = None")
    Path("players.csv").write_text("a1b2")
    Path("game.yaml").write_text("{rows: 1, columns: 2, patterns: [[0, 1]]}")
    before, refused = contents(), cli(*line.split(), "--force")
    assert (refused.status, contents()) == (2, before)
    assert "is an input of this command" in refused.err


def test_a_device_is_not_replaced():
    os.mkfifo("pipe")
    with pytest.raises(inarow.InputError, match="not an ordinary file"):
        inarow.write_games("pipe", [[0]], force=True)


@pytest.mark.parametrize(("games", "left"), [(2, ["g-1", "g-2"]), (1, ["g"])])
def test_fewer_games_saved_over_more_leave_none_of_those(games, left):
    inarow.write_games("g.psq", [[n] for n in range(6)])
    Path("g-2024.psq").write_bytes(MINE)
    with pytest.raises(inarow.InputError, match=r"g-1\.psq exists"):
        inarow.write_games("g.psq", [[9]] * games)
    inarow.write_games("g.psq", [[9]] * games, force=True)
    assert sorted(path.stem for path in contents()) == sorted([*left, "g-2024"])


def test_a_full_disk_leaves_all_of_the_earlier_games(monkeypatch):
    inarow.write_games("g.psq", [[n] for n in range(6)])
    before = contents()
    fill_the_disk(monkeypatch, after=2)
    with pytest.raises(OSError, match="No space"):
        inarow.write_games("g.psq", [[9]] * 3, force=True)
    assert contents() == before


def test_a_full_disk_costs_eval_neither_its_results_nor_the_games_that_fit(cli, monkeypatch):
    fill_the_disk(monkeypatch, after=3)
    shown = cli("eval", "random", "--against", "random", "--games", 50, "--save-games", "g.txt")
    assert shown.status == 2
    assert "No space left" in shown.err
    assert len(re.findall(r"random +[xo] .* 50 ", shown.out)) == 2
    assert len(inarow.read_games("g.txt", "3x3")) == 8


def test_only_on_windows_is_a_refusal_waited_out(monkeypatch):
    held, forbidden = PermissionError(errno.EACCES, "in use"), PermissionError(errno.EPERM, "no")
    held.winerror = 32
    replace, refusals = Path.replace, [held, held, forbidden]

    def replace_unless_refused(*paths):
        if refusals:
            raise refusals.pop()
        return replace(*paths)

    monkeypatch.setattr(Path, "replace", replace_unless_refused)
    with pytest.raises(PermissionError):
        outputs.write_atomically(Path("last"), MINE)
    outputs.write_atomically(Path("last"), MINE)
    assert (refusals, contents()) == ([], {Path("last"): MINE})


@pytest.mark.slow
def test_a_report_replaces_and_deletes_only_what_an_earlier_one_wrote(cli, monkeypatch):
    def report(*players):
        return cli("compare", *players, "--out", "paper", "--openings", 1, "--budget", 1)

    inarow.train(TINY_RUN, out="run")
    Path("paper").mkdir()
    own = {Path("paper", name): MINE for name in ("metrics.csv", "curves.pdf")}
    outputs.write_together(own)
    assert report("minimax:depth=1").status == 0
    assert own.items() < contents("paper").items()
    assert "paper/metrics.csv exists" in report("run").err

    assert report("run", "--force").status == 0
    assert Path("paper/metrics.csv").read_bytes() != MINE
    Path("paper/configs.csv").write_bytes(MINE)  # edited, and so the user's
    assert report("minimax:depth=1").status == 0
    assert not Path("paper/metrics.csv").exists()
    assert Path("paper/configs.csv").read_bytes() == Path("paper/curves.pdf").read_bytes() == MINE


@pytest.mark.parametrize(("section", "deleted"), [("Learning", ["metrics.csv"]), ("Players", [])])
def test_a_report_of_an_earlier_release_is_replaced_but_nothing_beside_it(section, deleted):
    pages = {"players.csv": 1, "metrics.csv": 1, "report.html": 2, "curves.pdf": 3}
    for name, written in pages.items():
        Path(name).write_text(f"<h2>{section}</h2><footer>Made by inarow 0.3.0 with seed 0.")
        os.utime(name, (written, written))
    inarow.compare([], out=".", openings=1, budget=1)
    assert [name for name in pages if not Path(name).exists()] == deleted
    assert Path("players.csv").read_text().startswith("name,")


def test_a_page_that_was_edited_is_the_users():
    inarow.compare([], out=".", openings=1, budget=1)
    page = Path("report.html")
    page.write_bytes(page.read_bytes().replace(b"Comparison on", b"Our results on"))
    with pytest.raises(inarow.InputError, match=r"report\.html exists"):
        inarow.compare([], out=".", openings=1, budget=1)


@pytest.mark.parametrize(
    ("line", "result"),
    [
        ("compare minimax:depth=1 --openings 1 --budget 1", "minimax:medium"),
        (f"{WRITERS['wrong.jsonl']} wrong.jsonl", "Accuracy"),
    ],
)
def test_a_full_disk_costs_no_results(cli, monkeypatch, line, result):
    fill_the_disk(monkeypatch, after=0)
    shown = cli(*line.split())
    assert (shown.status, contents()) == (2, {})
    assert "No space left" in shown.err
    assert result in shown.out
    assert "report.html" not in shown.out


def test_a_sweep_checks_its_report_before_it_trains():
    Path("sweep/report").mkdir(parents=True)
    Path("sweep/report/report.html").write_bytes(MINE)
    with pytest.raises(inarow.InputError, match=r"report\.html exists"):
        inarow.sweep(TINY_RUN, out="sweep")
    assert contents() == {Path("sweep/report/report.html"): MINE}
