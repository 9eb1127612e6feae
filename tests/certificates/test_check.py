import ast
import json
import lzma
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import inarow
from inarow.certificates import check
from inarow.game.board import Board
from inarow.game.text.notation import cell_name, parse_position

CLAIMS = {
    "zones": ("gomoku", "h8h7i7j6i9j10"),
    "a loss": ("gomoku", "g14g11e9b9d13d11f11f12h10g9g10e12c10i10h11h9i12"),
    "mirror images": ("3x4k3", None),
    "ties": ("3x3", None),
    "gravity": ("4x4k3+gravity", None),
    "misere": ("3x3+misere", None),
    "own patterns": ("4x4+squares", "b2c3b3c2a1d4"),
}


class Certificate:
    """Its first line, and its steps as lists of branches."""

    def __init__(self, path):
        head, *steps = lzma.decompress(path.read_bytes()).decode().splitlines()
        self.head, self.steps, self.path = json.loads(head), [*map(str.split, steps)], path

    def checked(self):
        text = "\n".join([json.dumps(self.head), *map(" ".join, self.steps), ""])
        changed = self.path.with_name("changed.xz")
        changed.write_bytes(lzma.compress(text.encode(), preset=0))
        return inarow.check(changed)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificates")
    for name, (game, position) in CLAIMS.items():
        inarow.solve(game, position, value_only=True, book=False, certificate=folder / name)
    return folder


def made(tmp_path, rules, position, claim, *steps):
    size = {"rows": position.count("/") + 1, "columns": len(position.split("/")[0])}
    usual = {"in_a_row": 3, "other_patterns": [], "misere": False, "gravity": False}
    head = {"inarow_certificate": 1, "rules": size | usual | rules, "position": position}
    claims = [{"seat": "x", "result": "win", "step": len(steps)} | claim]
    text = "\n".join([json.dumps(head | {"claims": claims}), *steps])
    (tmp_path / "made").write_bytes(lzma.compress(text.encode()))
    return inarow.check(tmp_path / "made")


@pytest.mark.parametrize(
    ("name", "rules", "claims"),
    [
        ("zones", "On 15x15, 5 in a row wins.", ["x wins"]),
        ("a loss", "On 15x15, 5 in a row wins.", ["x wins"]),
        ("mirror images", "On 3x4, 3 in a row wins.", ["x wins"]),
        ("ties", "On 3x3, 3 in a row wins.", ["x at least ties", "o at least ties"]),
        ("gravity", "On 4x4 with gravity, 3 in a row wins.", ["x wins"]),
        ("misere", "On 3x3, 3 in a row loses.", ["x at least ties", "o at least ties"]),
        ("own patterns", "4 in a row or any of 9 patterns", ["x wins"]),
    ],
)
def test_it_says_what_it_checked(files, name, rules, claims):
    holds, (first, *rest) = inarow.check(files / name)
    assert holds
    assert rules in first
    assert [said.split(" from ")[0] for said in rest] == [f"Proven: {one}" for one in claims]


@pytest.mark.parametrize("name", ["zones", "a loss", "ties", "gravity", "misere"])
def test_it_rejects_a_missing_reply(files, name):
    rng = np.random.default_rng(0)
    for _ in range(20):
        changed = Certificate(files / name)
        step = changed.steps[rng.integers(len(changed.steps))]
        if name in ("ties", "misere"):  # the same game, but no reply is another's mirror image
            changed.head["rules"]["other_patterns"] = [[0, 1, 2, 5]]
            assert changed.checked().holds
        dropped = step.pop(rng.integers(len(step)))
        assert not changed.checked().holds, dropped


@pytest.mark.parametrize("name", ["zones", "a loss"])
def test_it_rejects_a_changed_move(files, name):
    rng = np.random.default_rng(0)
    for _ in range(20):
        changed = Certificate(files / name)
        step = changed.steps[rng.integers(len(changed.steps))]
        at = rng.integers(len(step))
        replies, answer = step[at].split(":")
        step[at] = f"{replies}:o1{''.join(answer.partition('>')[1:])}"
        assert not changed.checked().holds, step[at]


@pytest.mark.parametrize(
    ("name", "part", "change"),
    [
        ("zones", "rules", {"in_a_row": 6}),
        ("zones", "rules", {"misere": True}),
        ("mirror images", "rules", {"gravity": True}),
        ("zones", "rules", {"other_patterns": [[0]]}),
        ("zones", "claim", {"move": "a1"}),
        ("zones", "claim", {"seat": "o"}),
        ("mirror images", "rules", {"other_patterns": [[0, 11]]}),
        ("gravity", "rules", {"gravity": False}),
        ("misere", "rules", {"misere": False}),
        ("ties", "claim", {"result": "win"}),
        ("misere", "claim", {"result": "win"}),
        ("ties", "claim", {"step": 0}),
    ],
)
def test_it_rejects_another_game_or_a_stronger_claim(files, name, part, change):
    changed = Certificate(files / name)
    (changed.head["rules"] if part == "rules" else changed.head["claims"][0]).update(change)
    holds, sentences = changed.checked()
    assert (holds, sentences[1].startswith("Not proven")) == (False, True)


def test_whatever_it_accepts_in_another_position_is_true(tmp_path):
    """Extra marks are what zones are about, so the exact solver judges the strategy with some."""
    game, rng, verdicts = inarow.load_game("6x6"), np.random.default_rng(0), set()
    start, solver = parse_position(game, "c3d4"), inarow.Solver(game)
    inarow.solve(game, start, value_only=True, certificate=tmp_path / "proof")
    changed = Certificate(tmp_path / "proof")
    for _ in range(300):
        board = start
        for move in rng.choice(start.legal_moves, 2 * rng.integers(1, 4), replace=False):
            board = board if board.finished else board.play(move)
        if not board.finished:
            changed.head["position"] = str(board)
            verdicts.add((changed.checked().holds, solver.values(board.positions)[0] == 1))
    assert verdicts == {(True, True), (False, True), (False, False)}


def test_a_pass_does_not_answer_a_reply_that_makes_a_threat(tmp_path):
    """After a pass x makes two threats. But b3 or c3 would give o one first."""
    rules, claim = {"in_a_row": 0}, {"move": "a1"}
    rules["other_patterns"] = [[0, 1, 2], [0, 1, 3], [0, 4, 5], [0, 4, 6]]
    step = ":b1 b1:a2 c1:a2 d1:a2"
    assert made(tmp_path, rules, "..../..../....", claim, step).holds
    rules["other_patterns"] += [[9, 10]]
    holds, sentences = made(tmp_path, rules, "..../..../....", claim, step)
    assert (holds, "After a1 c3, the strategy has no answer" in sentences[1]) == (False, True)
    holds, sentences = made(tmp_path, rules, "..../..../....", claim, ":b1 b1,c3,b3:a2 c1:a2 d1:a2")
    assert (holds, "not harmless" in sentences[1]) == (False, True)


@pytest.mark.parametrize(
    ("rules", "position", "claim", "steps", "reason"),
    [
        ({}, "xxx/oo./...", {}, [], "the game is over"),
        ({}, "xx./oo./...", {"move": "a1"}, [], "not legal"),
        ({}, "xx./oo./x..", {}, [], "the game is lost"),
        ({}, "xox/xoo/ox.", {"move": "c3"}, [], "the game is tied"),
        ({"gravity": True}, ".../.../...", {"move": "a3"}, [":b3"], "a branch of its own"),
        ({}, ".../.../...", {"move": "b2", "result": "tie"}, [":a1"], "a branch of its own"),
    ],
)
def test_it_gives_the_reason(tmp_path, rules, position, claim, steps, reason):
    holds, sentences = made(tmp_path, rules, position, claim, *steps)
    assert (holds, reason in sentences[1]) == (False, True), sentences


def test_the_command_exits_by_what_it_found(files, cli, tmp_path):
    assert cli("check", files / "ties").status == 0
    changed = Certificate(files / "ties")
    changed.head["claims"][1]["result"] = "win"
    changed.checked()
    status, out, _ = cli("check", files / "changed.xz", "--json")
    assert (status, json.loads(out)["holds"]) == (1, False)

    whole = (files / "ties").read_bytes()
    text = lzma.decompress(whole)
    damaged = [text.replace(*change) for change in [(b">1", b">9999"), (b"a1:", b"z9:")]]
    damaged += [text.replace(b'certificate": 1', b'certificate": 2'), b"", b"[]", b"\xff"]
    damaged += [text.replace(b'patterns": []', b'patterns": [[1000000000000000]]')]
    damaged += [text.replace(b'false}, "position": "...', b'true}, "position": "xo.')]
    for content in [b"", b"text", whole[:-20], *map(lzma.compress, damaged)]:
        (tmp_path / "bad").write_bytes(content)
        status, _, error = cli("check", tmp_path / "bad")
        assert (status, str(tmp_path / "bad") in error) == (2, True)


def test_the_checker_runs_alone_with_no_package(files, tmp_path):
    alone = shutil.copy(check.__file__, tmp_path)
    command = sys.executable, "-I", "-S", alone, files / "zones"
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert (done.returncode, "Proven: x wins" in done.stdout) == (0, True)
    imports = [*ast.walk(ast.parse(Path(alone).read_text()))]
    modules = [node.module for node in imports if isinstance(node, ast.ImportFrom)]
    modules += [
        name.name for node in imports if isinstance(node, ast.Import) for name in node.names
    ]
    assert {module.split(".")[0] for module in modules} <= sys.stdlib_module_names


def test_cells_have_the_names_that_inarow_gives_them():
    for game in map(inarow.load_game, ["1x64k4", "26x26k5"]):
        given = {"rows": game.rows, "columns": game.columns, "in_a_row": 0, "other_patterns": [[0]]}
        names = check.Rules(given | {"misere": False, "gravity": False}).names
        assert names == [cell_name(game, cell) for cell in range(game.cells)]


def test_an_audit_writes_the_players_own_moves(cli, tmp_path):
    file, player = tmp_path / "proof", inarow.load_player("pretrained:3x3")
    assert cli("audit", "pretrained:3x3", "--certificate", file).status == 0
    holds, sentences = inarow.check(file)
    assert (holds, len(sentences)) == (True, 3)
    written, game = Certificate(file), inarow.load_game("3x3")
    first = written.steps[written.head["claims"][1]["step"] - 1]
    moves = [player.act(*Board(game).play(reply).observe()).item() for reply in range(9)]
    assert [branch.split(">")[0] for branch in first] == [
        f"{cell_name(game, reply)}:{cell_name(game, move)}" for reply, move in enumerate(moves)
    ]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["audit", "random"], 0, "No seat is proven"),
        (["audit", "random", "--game", "gomoku"], 2, "at most 64 cells"),
        (["audit", "pretrained:3x3", "--max-calls", 100], 2, "no limit on calls"),
        (["solve", "3x3", "a1a2b1b2c1"], 2, "an unfinished game"),
        (["solve", "9x9k5", "--max-nodes", 1000], 2, "Raise --max-nodes"),
    ],
)
def test_with_no_proof_there_is_no_file(cli, tmp_path, arguments, status, message):
    outcome = cli(*arguments, "--certificate", tmp_path / "proof")
    assert (outcome.status, message in outcome.err) == (status, True), outcome.err
    assert not (tmp_path / "proof").exists()


def test_a_file_is_replaced_only_by_force(cli, tmp_path):
    (tmp_path / "proof").write_text("mine")
    for command in ["solve", "3x3"], ["audit", "pretrained:3x3"]:
        assert "--force" in cli(*command, "--certificate", tmp_path / "proof").err
    assert (tmp_path / "proof").read_text() == "mine"
    assert cli("solve", "3x3", "--certificate", tmp_path / "proof", "--force").status == 0
    assert inarow.check(tmp_path / "proof").holds


def test_the_example_in_the_docs_holds(tmp_path):
    page = (Path(__file__).parents[2] / "docs/proofs.md").read_text(encoding="utf-8")
    example = page[page.index('{"inarow_certificate"') :].split("```")[0]
    (tmp_path / "example").write_bytes(lzma.compress(example.encode()))
    assert inarow.check(tmp_path / "example").holds
