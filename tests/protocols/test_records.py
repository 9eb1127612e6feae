import json

import pytest
from sgfmill import sgf

import inarow
from inarow.game.board import Board
from inarow.game.text.notation import parse_line
from inarow.protocols.records import text_of, write_records
from inarow.protocols.records.common import Record

GOMOKU = inarow.load_game("gomoku")
GAMES = [[112, 128, 0, 224], [14], [0, 30, 1, 31, 2, 32, 3, 33, 4]]


@pytest.mark.parametrize("ending", ["txt", "jsonl", "sgf", "psq", "rec", "SGF"])
@pytest.mark.parametrize("game", ["gomoku", "20x15k5"])
def test_games_come_back_as_they_were_written(ending, game, tmp_path):
    files = inarow.write_games(tmp_path / f"new/games.{ending}", GAMES, game)
    assert len(files) == (3 if ending in ("psq", "rec") else 1)
    assert [line for file in files for line in inarow.read_games(file, game)] == GAMES


def test_files_count_as_other_programs_do(tmp_path):
    text, psq, record = (
        inarow.write_games(tmp_path / f"a.{ending}", [[112, 8]])[0].read_text()
        for ending in ("txt", "psq", "sgf")
    )
    assert (text, psq) == ("h8i1\n", "Piskvorky 15x15, 11:11, 0\n8,8,0\n9,1,0\n-1\n")
    moves = [node.get_move() for node in sgf.Sgf_game.from_string(record).get_main_sequence()[1:]]
    assert moves == [("b", (7, 7)), ("w", (14, 8))]  # sgfmill counts rows from the bottom


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", b"\xef\xbb\xbf H8, I9 \r\n\r\n"),
        ("a.txt", b"h8i9\r"),
        ("a.jsonl", b'{"source": "somewhere", "moves": "h8i9"}'),
        (
            "a.psq",
            b"Piskvorky 15x15, 11:11, 0\r\n8,8,125\r\n9,9,0\r\nJos\xe9.zip\r\nB.zip\r\n-1\r\n",
        ),
        ("a.sgf", b"(;GM[4]SZ[15]PB[Jos\xe9]C[a \\] ;B[aa\\]]\r\n;B[hh](;W[ii])(;W[jj];B[aa]))"),
        ("a.txt", b"0,0, 1,1\r\n"),
        ("a.jsonl", b'{"game": "15x15k5", "moves": "h8i9"}'),
        ("a.psq", b"Piskvorky 15x15, 11:11, 0\n8,8\n9,9\n"),
        ("a.psq", b"Piskvorky 15x15, 11:11, 0\n8,8,0\n9,9,1.5\n5.zip\nB\n-1\n1,Freestyle15_1\n"),
        ("a.rec", b"homo-1\r\npbrain-5.exe\r\n7,7,0\r\n8,8,312\r\n0\r\n"),
        ("a.sgf", b"(;GM[4]RU[Freestyle]SZ[15];B[hh];W[ii];B[];W[tt])"),
    ],
)
def test_files_are_read_as_people_save_them(name, content, tmp_path):
    (tmp_path / name).write_bytes(content)
    assert inarow.read_games(tmp_path / name) == [[112, 128]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "h8\nh8h8", "line 2: Move 2, h8: That cell is taken"),
        ("a.txt", "h8\nhello", "line 2: 'hello' is not a list of cells"),
        ("a.txt", "h16", "off the board"),
        ("a.txt", "", "has no game"),
        ("a.txt", "h\x008\x00", "not UTF-8"),
        ("a.txt", '{"moves": 3}', "Expected JSON"),
        ("a.psq", "8,8,0", "begins with a line such as"),
        ("a.psq", "Piskvorky 20x20, 11:11, 0\n8,8,0", "board is 20x20"),
        ("a.psq", "Piskvorky 15x15, 11:11, 0\n8,8,0\n9;9;0\n7,7,0", "'9;9;0' is not a move"),
        ("a.sgf", "h8i9", "not SGF"),
        ("a.sgf", "(;B[hh])(;B[hh];B[ii])", "game 2: Move 2 is a pass or out of turn"),
        ("a.sgf", "(;AB[hh];W[ii])", "only moves are read"),
        ("a.sgf", "(;B[hh];W[];B[ii])", "Move 2 is a pass"),
        ("a.sgf", "(;GM[1]SZ[15];B[hh])", "a game of Go"),
        ("a.sgf", "(;GM[4]RU[Renju];B[hh])", "a game of renju"),
        ("a.sgf", "(;GM[4]RU[Standard];B[hh])", r"a game of RU\[Standard\], not of 15x15k5"),
        ("a.psq", "Piskvorky 15x15, 11:11, 0\n8,8,0\nA\nB\n-1\n1,Renju", "a game of renju"),
        ("a.psq", "Piskvorky 15x15, 11:11, 0\n8,8,0\n9,9,x", "'9,9,x' is not a move"),
        ("a.psq", "Piskvorky 15x15, 11:11, 0\n8 8 0", "'8 8 0' is not a move"),
        ("a.rec", "7,7,0\n8,8,0\n9,9,0", "two lines of names"),
        ("a.rif", "<database/>", "is a renju file"),
        ("a.txt", "0,0, 8,0", "Move 2 is off the board"),
        ("a.jsonl", '{"game": "15x15k4", "moves": "h8"}', "line 1: It is a game of 15x15k4, not"),
    ],
)
def test_a_faulty_file_is_refused_with_its_place(name, content, message, tmp_path):
    (tmp_path / name).write_text(content)
    with pytest.raises(inarow.InputError, match=message):
        inarow.read_games(tmp_path / name)


@pytest.mark.parametrize(
    ("named", "comment", "encoding"),
    [("Big5", "成功", "big5"), ("Shift_JIS", "表", "sjis"), ("GBK", "好", "utf-8")],
)
def test_sgf_is_read_in_its_encoding(named, comment, encoding, tmp_path):
    text = f"(;GM[4]CA[{named}]SZ[15];B[hh];W[ii]C[{comment}];B[jg])"
    (tmp_path / "a.sgf").write_bytes(text.encode(encoding))
    assert inarow.read_games(tmp_path / "a.sgf") == [parse_line(GOMOKU, "h8 i9 j7")]


def test_sgf_that_needs_an_encoding_and_names_none_is_refused(tmp_path):
    (tmp_path / "a.sgf").write_bytes("(;B[hh];W[ii]C[成功];B[jg])".encode("big5"))
    with pytest.raises(inarow.InputError, match="does not name its one encoding"):
        inarow.read_games(tmp_path / "a.sgf")


def test_a_managers_opening_counts_from_the_middle(tmp_path):
    (tmp_path / "openings.txt").write_text("0,0, 1,-1, -2,3\n")
    assert inarow.read_games(tmp_path / "openings.txt") == [parse_line(GOMOKU, "h8 i7 f11")]
    assert inarow.read_games(tmp_path / "openings.txt", "20x20k5")[0][0] == 10 * 20 + 10


@pytest.mark.parametrize("ending", ["sgf", "jsonl"])
@pytest.mark.parametrize(("game", "other"), [("connect4", "6x7"), ("6x7k5", "6x7")])
def test_a_file_names_its_game_and_is_refused_for_another(game, other, ending, tmp_path):
    (file,) = inarow.write_games(tmp_path / f"a.{ending}", [[38, 31]], game)
    assert ("GM[4]" in file.read_text()) == ((game, ending) == ("6x7k5", "sgf"))
    assert inarow.read_games(file, game) == [[38, 31]]
    with pytest.raises(inarow.InputError, match=r"It is a game of .*, not of 6x7"):
        inarow.read_games(file, other)


@pytest.mark.parametrize("ending", ["sgf", "jsonl"])
@pytest.mark.parametrize("name", ["corners", "3x3", "a]b"])
def test_own_patterns_are_told_from_other_rules_of_the_same_name(name, ending, tmp_path):
    own, other = (inarow.Game(3, 3, [pattern], name=name) for pattern in ([0, 2, 6], [0, 2, 8]))
    (file,) = inarow.write_games(tmp_path / f"a.{ending}", [[4, 0]], own)
    assert inarow.read_games(file, own) == [[4, 0]]
    for game in other, "3x3":
        with pytest.raises(inarow.InputError, match="It is a game of"):
            inarow.read_games(file, game)


def test_eval_plays_each_opening_from_both_seats_and_saves_the_games(cli, tmp_path):
    openings, saved = inarow.write_games(tmp_path / "open.sgf", GAMES[:2])[0], tmp_path / "out.txt"
    options = "--opening-file", openings, "--save-games", saved, "--json"
    shown = cli("eval", "minimax:medium", "--game", "gomoku", "--against", "random", *options)
    assert [(m["seat"], m["games"], m["win"]) for m in json.loads(shown.out)] == [
        ("x", 2, 1),
        ("o", 2, 1),
    ]
    for line, opening, winner in zip(inarow.read_games(saved), GAMES[:2] * 2, "xxoo", strict=True):
        assert line[: len(opening)] == opening
        assert Board(inarow.load_game("gomoku")).play_all(line).winner == winner
    with pytest.raises(inarow.InputError, match="is over, so it is no opening"):
        inarow.evaluate("random", "gomoku", against="random", opening_file=saved)


NAMES = "1, 2]\\\n(é", "3,renju"


@pytest.mark.parametrize("ending", ["txt", "jsonl", "sgf", "psq", "rec"])
def test_no_players_name_spoils_the_moves(ending, tmp_path):
    record = Record(GAMES[0], NAMES, opening=2)
    (file,) = write_records(tmp_path / f"a.{ending}", [record], GOMOKU, force=False)
    assert inarow.read_games(file) == GAMES[:1]
    assert ("3,renju" in file.read_text(encoding="utf-8")) == (ending != "txt")


def test_a_saved_game_has_its_players_opening_and_result(tmp_path):
    records = [Record(GAMES[2], NAMES, 3), Record(GAMES[0], NAMES[::-1], forfeited=True)]
    (file,) = write_records(tmp_path / "a.jsonl", records, GOMOKU, force=False)
    fields = "x", "o", "opening", "result", "forfeited"
    assert [[*map(json.loads(line).get, fields)] for line in file.read_text().splitlines()] == [
        [*NAMES, "a1a3b1", "x", False],
        [*NAMES[::-1], "", "o", True],
    ]
    won, forfeited = (
        sgf.Sgf_game.from_bytes(text_of(GOMOKU, record, ".sgf").encode()).get_root()
        for record in records
    )
    assert [*map(won.get, ["PB", "PW", "ON", "RE"])] == ["1, 2]\\ (é", NAMES[1], "a1a3b1", "B+"]
    assert forfeited.get("RE") == "W+F"
