import json

import pytest

import inarow
from inarow.errors import InputError, Notice
from inarow.evaluation.audit.position_file import read_positions
from inarow.evaluation.judges.choice import judge_of
from inarow.game.text.notation import parse_game, parse_position

GRAVITY = "3x4k3+gravity"


def first_free(_grids, masks):
    return masks.argmax(axis=1)


@pytest.fixture
def measure(tmp_path):
    def run(game, *lines, **options):
        text = "\r\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines)
        (tmp_path / "positions").write_text(text + "\r\n\r\n", encoding="utf-8-sig", newline="")
        judge = judge_of(parse_game(game), positions=tmp_path / "positions", **options)
        return judge.accuracy(first_free)

    return run


def test_positions_without_results_are_solved(measure):
    # The first free cell wins, throws a tie away, and is as good as any other.
    lines = "xx./oo./...", "X|_|_/_|_|_/_|_|_", {"position": ".oo/..x/..x", "value": "loss"}
    report = measure("3x3", *lines)
    assert (report.solved, report.positions, report.won, report.tied) == (3, 2, 1, 1)
    assert (report.player.overall, report.player.thrown_ties, report.exhaustive) == (0.5, 1, False)
    assert measure("3x3", *lines, sample=2).solved == 2


def test_results_in_the_file_need_no_solver(measure):
    report = measure(
        "6x7+gravity",
        {"columns": "4444", "results": "LLLWLLL"},
        {"columns": 5241, "results": "TWTWWWW"},
        {
            "position": "4446",
            "moves": "......./......./...W.../......./.....W./LWW.L.L".replace(".", "-"),
        },
        "573154743 -2",
        max_nodes=1,
    )
    assert (report.solved, report.unsolved, report.positions) == (4, 0, 3)
    assert report.baselines["random"].overall == pytest.approx((1 + 5 + 4) / 21)


def test_two_digits_end_with_a_score_only_among_other_scored_lines(measure):
    verdicts = {"win": 1, "tie": 0, "loss": -1}
    scores = {text: verdicts[inarow.solve(GRAVITY, text).value] for text in ("2", "1", "11")}
    scored = measure(GRAVITY, *(f"{text} {3 * score}" for text, score in scores.items()))
    assert scored.player == measure(GRAVITY, *scores).player
    assert measure(GRAVITY, "2 3").player == measure(GRAVITY, "23").player


def test_lines_of_other_games_are_left_out_with_a_notice(measure):
    lines = [{"game": game, "position": "x../.../..."} for game in ("3x3", "3X3k3", "3x3+misere")]
    with pytest.warns(Notice, match="left out: 1"):
        assert measure("3x3", *lines).solved == 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("xx./.../...", "line 1: .* impossible"),
        ("xxx/oo./...", "line 1: The game is over"),
        ('{"position": ', "line 1: Expected JSON"),
        ({"board": "x../.../..."}, "neither"),
        ({"position": "x../.../...", "value": 1}, "win, tie or loss"),
        ({"position": "x../.../...", "value": "win"}, "line 1: it gives a win, but .* a tie"),
        ({"position": "x../.../...", "moves": "LLL/LTL/LLL"}, "for each legal move"),
        ({"game": "4x4", "position": "x"}, "no position of 3x3"),
    ],
)
def test_a_bad_line_is_named(measure, line, cause):
    with pytest.raises(InputError, match=cause):
        measure("3x3", line)


def test_the_command_gives_the_share_of_errors_among_all_positions(cli, tmp_path):
    (tmp_path / "some.txt").write_text("x../.../...\n.oo/..x/..x\n")
    printed = cli("audit", "perfect", "--positions", tmp_path / "some.txt").out
    assert "It errs in 0 of all 2 solved positions: 0.0%." in printed


KAGGLE = {
    "board": [int(mark) for mark in "000000000200020020001001000210200011121012"],
    "score": -2,
    "move score": [-3, -4, -4, -2, -6, -5, -4],
}


def test_kaggles_lines_are_read_as_the_solver_would_answer_them(tmp_path):
    game, path = parse_game("connect4"), tmp_path / "refmoves"
    full = parse_position(game, "4444443355")
    values = inarow.Solver(game).move_values(full.positions).reshape(6, 7).max(axis=0)
    scores = [-99 if value == -3 else 7 * int(value) for value in values]
    board = [".xo".index(mark or ".") for mark in full.marks]
    path.write_text(f"{json.dumps(KAGGLE)}\n{json.dumps({'board': board, 'move score': scores})}")
    entries = read_positions(game, path)
    assert str(entries[0].board) == "......./..o...o/..o...x/..x...o/x.o...x/xxox.xo"
    for entry in entries:
        assert (entry.move_values == inarow.Solver(game).move_values(entry.board.positions)).all()


def test_ucis_rows_are_read(tmp_path):
    game, path = parse_game("connect4"), tmp_path / "connect-4.data"
    row = ",".join("b" * 12 + "xobbbb" + "xoxoxo" + "b" * 18)
    path.write_text(f"{row},win\r\n{row.upper().replace(',', ', ')}, Draw\r\n")
    first, second = read_positions(game, path)
    assert first.board == second.board == parse_position(game, "33444444")
    assert (first.value, second.value) == (1, 0)
    assert inarow.solve(game, first.board).value == "win"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("b,b,x,win", "has 3 cells"),
        (json.dumps(KAGGLE | {"board": [3] * 42}), "0, 1 or 2"),
        (json.dumps(KAGGLE | {"board": [None] * 42}), "0, 1 or 2"),
        (json.dumps(KAGGLE | {"move score": [1, None]}), "each of 7 columns"),
    ],
)
def test_bad_lines_from_elsewhere_name_their_fault(line, message, tmp_path):
    (path := tmp_path / "positions").write_text(line)
    with pytest.raises(inarow.InputError, match=f"line 1: .*{message}"):
        read_positions(parse_game("connect4"), path)


@pytest.mark.parametrize(
    ("content", "size", "message"),
    [
        ("", 360_000_000, "more than 250,000,000 bytes"),
        ("\n" * 1_000_001, None, "more than 1,000,000 lines"),
        ("", 200_000_000, "line 1: it has more than 100,000 characters"),
    ],
    ids=["bytes", "lines", "one line"],
)
@pytest.mark.parametrize("command", ["audit random --positions", "solve 3x3 --file"])
def test_a_file_past_a_limit_is_refused_before_it_is_in_memory(
    cli, tmp_path, command, content, size, message
):
    with (tmp_path / "huge").open("w") as file:
        file.write(content)
        file.truncate(size)
    assert message in cli(*command.split(), tmp_path / "huge").err
