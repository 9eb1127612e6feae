import io
import json
import re
import shutil
import sys
import threading
from pathlib import Path

import pytest

import inarow
from inarow.cli import main, output
from inarow.configs import preset_names
from inarow.evaluation.wording import command_line

ESCAPES = "\x1b]0;title\x1b[2J\x9b1m"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_escape_codes_in_names_do_not_reach_the_terminal(cli):
    game = {"rows": 3, "columns": 3, "patterns": [[0, 1]], "name": f"game{ESCAPES}"}
    Path("game.yaml").write_text(json.dumps(game))
    run = f"run{ESCAPES}"
    for arguments in [
        ("train", "3x3-qlearning", "game=game.yaml", "steps=1", "--out", run),
        ("info", run),
        ("audit", run),
        ("eval", "random", "--game", "3x3", "--against", run, "--games", 1),  # with a notice
        ("eval", run, "--game", "4x4"),  # an error
    ]:
        _, out, err = cli(*arguments)
        assert "]0;title[2J1m" in out + err
        assert not re.search("[\x1b\x9b]", out + err)
    assert "\x1b" not in repr(inarow.audit(run))


def test_output_takes_any_code_page(monkeypatch):
    shutil.copytree(Path(__file__).parents[1] / "data/format-1/qlearning", "José")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(written := io.BytesIO(), "cp932"))
    with pytest.raises(SystemExit) as stop:
        main(["eval", "random", "--against", "José", "--games", "9"])
    assert not stop.value.code
    assert re.search(r"Jos\? .*\d-\d", written.getvalue().decode("cp932"), re.DOTALL)


def test_a_log_gets_a_line_while_the_work_reports_nothing(monkeypatch):
    lines, logged = [], threading.Event()
    monkeypatch.setattr(output, "_SECONDS_TO_FIRST_LOG_LINE", 0.01)
    monkeypatch.setattr(
        output.stderr, "print", lambda line, **_: lines.append(line) or logged.set()
    )
    with output.status_display():
        assert logged.wait(60)
    assert lines == ["loading and compiling"]


@pytest.mark.parametrize(
    ("stops", "last_line"), [(True, r"step [\d,]+ of at most 2,000 "), (False, r"100%  step")]
)
def test_progress_is_a_share_only_if_the_steps_are_the_goal(cli, stops, last_line):
    shown = cli("train", "3x3-qlearning", "steps=2000", f"eval.stop_when_proven={stops}")
    assert re.match(last_line, shown.err.splitlines()[-1])


def test_help_lists_the_presets_and_shows_flags_as_flags(cli):
    shown = cli("train", "--help").out
    assert all(name in "".join(shown.split()) for name in preset_names())
    assert "bool" not in shown


@pytest.mark.parametrize("key", ["zzz", "learner.zzz", "eval.zzz"])
def test_an_unknown_key_gets_a_short_answer(cli, key):
    shown = cli("train", "auto", f"{key}=1")
    assert f"Unknown key '{key}'" in shown.err
    assert shown.err.count(",") < 16


def test_a_command_is_quoted_for_the_systems_shell(monkeypatch):
    assert command_line("inarow", "my run") == "inarow 'my run'"
    monkeypatch.setattr(sys, "platform", "win32")
    assert command_line("inarow", r"runs\a", r"my runs\a") == r'inarow runs\a "my runs\a"'
