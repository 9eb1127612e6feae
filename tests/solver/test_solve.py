import json
import signal
import subprocess
import sys
import time

import pytest

from inarow import count_positions, solve


def test_the_report_shows_results_distance_and_line(cli):
    status, out, _ = cli("solve", "3x3", "oox/x../x..", "--distance")
    assert status == 0
    assert "2  x  W  L\n3  x  L  L" in out
    assert "o is to move, and wins in 3 plies." in out
    assert "Best line: b2 " in out


def test_json_has_null_for_what_was_not_asked(cli):
    report = json.loads(cli("solve", "6x6", "--value-only", "--no-book", "--json").out)
    assert report["nodes"] > 0
    assert report["seconds"] > 0
    assert [report[key] for key in ("exact", "value", "moves", "plies")] == [
        True,
        "win",
        None,
        None,
    ]


def test_counts_are_reported(cli):
    assert "255,168 complete games" in cli("solve", "3x3", "--count").out
    assert json.loads(cli("solve", "3x3", "--count", "--json").out)["counts"]["positions"] == 5478


@pytest.mark.parametrize("limit", [("--max-nodes", "1e4"), ("--depth", "3")])
def test_a_guess_is_never_called_exact(cli, limit):
    report = json.loads(cli("solve", "8x8k5", *limit, "--json").out)
    assert [report[key] for key in ("exact", "value", "moves")] == [False, None, None]
    out = cli("solve", "8x8k5", *limit).out
    assert "not established" in out
    assert "Best line" not in out


def test_a_depth_limit_establishes_only_what_ends_within_it():
    assert [solve("3x4k3", depth=depth).value for depth in (6, 7)] == [None, "win"]
    assert [solve("3x3", depth=depth).value for depth in (8, 9)] == [None, "tie"]
    assert solve("3x4k3", depth=8, distance=True).plies == 7
    assert len(solve("5x5", depth=4).line) == 4


def test_the_budget_covers_the_whole_answer_and_easy_moves_are_still_found():
    position = "xxxx..../ooo...../o......." + "/........" * 5
    found = solve("8x8k5", position, max_nodes=20_000)
    assert (found.exact, found.value, found.moves) == (True, "win", None)
    assert found.results[4] == "win"
    assert found.nodes < 21_000


def test_a_finished_game_has_its_result(cli):
    found = solve("3x3", "xxx/oo./...", distance=True)
    assert (found.value, found.plies, found.moves, found.line) == ("loss", 0, "---/---/---", ())
    assert "x has won" in cli("solve", "3x3", "xxx/oo./...").out


def test_own_patterns_from_a_file(cli, tmp_path):
    (tmp_path / "pairs.yaml").write_text("rows: 1\ncolumns: 3\npatterns: [[0, 1], [1, 2]]")
    assert json.loads(cli("solve", tmp_path / "pairs.yaml", "--json").out)["moves"] == "TWT"
    assert solve(str(tmp_path / "pairs.yaml")).moves == "TWT"
    assert count_positions(str(tmp_path / "pairs.yaml")).games == 6
    lines = [
        {"game": "pairs.yaml", "position": "...", "note": "not a new line: \u2028 \x85"},
        {"game": {"rows": 1, "columns": 3, "patterns": [[0]]}, "position": "..."},
        {"game": "2x3k2+gravity", "position": 12},
    ]
    text = "\n".join(json.dumps(line, ensure_ascii=False) for line in lines)
    (tmp_path / "in.jsonl").write_text(text, encoding="utf-8")
    answers = cli("solve", "3x3", "--file", tmp_path / "in.jsonl").out.splitlines()
    assert [json.loads(answer)["moves"] for answer in answers] == ["TWT", "WLL", "WW-/--L"]


def test_a_file_is_answered_line_by_line(cli, tmp_path):
    lines = '{"position": "oox/x../x.."}\r\n\r\n{"game": "1x3k2", "position": "..."}'
    (tmp_path / "in.jsonl").write_text(lines, encoding="utf-8-sig", newline="")
    answers = cli("solve", "3x3", "--file", tmp_path / "in.jsonl").out.splitlines()
    assert [json.loads(answer)["moves"] for answer in answers] == ["---/-WL/-LL", "TWT"]


@pytest.mark.parametrize("bad", ["x../.../...", "[]", '{"position": 3}', "[" * 100_000])
def test_a_bad_line_is_named_before_any_work(cli, tmp_path, bad):
    (tmp_path / "in.jsonl").write_text('{"position": ".../.../..."}\n' + bad)
    status, out, err = cli("solve", "3x3", "--file", tmp_path / "in.jsonl")
    assert (status, out) == (2, "")
    assert "line 2" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["xx./.../..."], "x cannot have 2 marks"),
        (["--depth", "0"], "depth must be from 1"),
        (["--table-mb", "1e12"], "size in MB"),
        (["--max-nodes", "nan"], "node budget"),
        (["--file", "missing.jsonl"], "missing.jsonl"),
    ],
)
def test_mistakes_get_a_message(cli, arguments, message):
    status, _, err = cli("solve", "3x3", *arguments)
    assert status == 2
    assert message in err


_FRESH_PROCESS = """
import sys, inarow
from inarow.solver.exact.root import answer
from inarow.cli import main
try:
    main(["solve", "3x3", "--json"])
except SystemExit:
    print("torch" in sys.modules, bool(answer.stats.cache_hits), flush=True)
inarow.solve("8x8k5", max_nodes=10**15, threads=2)
"""


def test_a_fresh_process_reuses_compiled_code_needs_no_torch_and_obeys_ctrl_c():
    solve("3x3")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", _FRESH_PROCESS], **pipes) as process:
        try:
            assert json.loads(process.stdout.readline())["value"] == "tie"
            assert process.stdout.readline() == "False True\n"
            time.sleep(0.5)
            process.send_signal(signal.SIGINT)
            assert "KeyboardInterrupt" in process.communicate(timeout=10)[1]
        finally:
            process.kill()


@pytest.mark.parametrize("position", ["---/-x-/---", "----x----", "-x-o-----"])
def test_a_position_may_begin_with_a_dash_but_an_unknown_option_is_refused(cli, position):
    dashed, dotted = (
        cli("solve", "3x3", text, "--json") for text in (position, position.replace("-", "."))
    )
    assert json.loads(dashed.out)["moves"] == json.loads(dotted.out)["moves"]
    assert "No such option: --value" in cli("solve", "3x3", "--value").err
