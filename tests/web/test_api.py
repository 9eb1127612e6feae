import asyncio
import base64
import json
import re
import shutil
import signal
import socket
from contextlib import ExitStack
from dataclasses import asdict
from itertools import permutations
from pathlib import Path

import httpx
import pytest
from starlette.responses import PlainTextResponse

import inarow
from inarow.game.board import Board
from inarow.game.text.notation import parse_game
from inarow.storage.run import Run
from inarow.web.cards import MEANINGS
from inarow.web.catalog import Catalog
from inarow.web.guards import Guards
from inarow.web.searches import MAX_AT_ONCE
from tests.web.conftest import TRIANGLES

pytestmark = pytest.mark.slow

NOVICE = "run:<b>novice/best"
EMPTY = {"game": "3x3"}
UNSOLVABLE = {"game": "8x8k5", "player": "perfect"}


def client(server):
    return httpx.Client(base_url=f"{server.address}/api/", trust_env=False, timeout=120)


@pytest.fixture
def api(server):
    with client(server) as opened:
        yield opened


def answer(api, path, **request):
    lines = api.post(path, json=request).raise_for_status().text.splitlines()
    return json.loads(lines[-1])["answer"]


def test_a_game_is_described_position_by_position(api):
    game = api.post("game", json={"game": "3X3 + Misère", "moves": [0, 3, 1, 4, 2]}).json()
    assert (game["name"], game["rules"]) == ("3x3+misere", "Get 3 in a row and you lose.")
    assert [position["result"] for position in game["positions"]] == [None] * 5 + ["o"]
    assert game["positions"][-1] == {
        "marks": ["x", "x", "x", "o", "o", None, None, None, None],
        "seat": "o",
        "result": "o",
        "last_move": 2,
        "line": [0, 1, 2],
        "plays": [None] * 9,
    }


def test_under_gravity_a_click_plays_its_columns_lowest_cell(api):
    game = api.post("game", json={"game": "3x4+gravity", "moves": [8, 4, 0, 9]}).json()
    assert game["positions"][-1]["plays"] == [None, 5, 10, 11] * 3


def test_the_solution_gives_every_free_cell(api):
    # oox/x../x.. with o to move: b2 threatens b3 and c3 at once.
    assert answer(api, "solution", game="3x3", moves=[2, 0, 3, 1, 6]) == {
        "value": "win",
        "results": [None, None, None, None, "win", "loss", None, "loss", "loss"],
        "quickest": [],
    }


def test_a_review_sends_what_analyse_finds_from_the_move_asked_for(api):
    moves = [4, 1, 0, 8, 6]
    lines = api.post("review", json={**EMPTY, "moves": moves, "first": 1}).text.splitlines()
    sent = [message["found"] for message in map(json.loads, lines) if "found" in message]
    for found, move in zip(sent, inarow.analyse([moves])[0].moves[1:], strict=True):
        assert found == {**asdict(move), "line": [*move.line], "estimator": "mcts:2000."}


def test_thinking_time_is_bounded_and_a_guess_is_never_called_exact(serving):
    with serving(0.05) as server, client(server) as api:
        assert answer(api, "move", **UNSOLVABLE)["guess"]
        assert answer(api, "move", game="8x8k5", player="minimax:hard")["move"] in range(64)
        solution = answer(api, "solution", game="8x8k5")
        assert solution == {"value": "unknown", "results": ["unknown"] * 64, "quickest": []}


def test_searches_block_nothing_and_end_when_the_page_or_the_server_goes(serving):
    def begin_search():
        lines = searches.enter_context(api.stream("POST", "move", json=UNSOLVABLE)).iter_lines()
        assert "depth" in next(lines)
        return lines

    with serving(3600) as server, client(server) as api:
        with ExitStack() as searches:
            _running = [begin_search() for _ in range(MAX_AT_ONCE)]
            assert api.post("game", json=EMPTY).json()["name"] == "3x3"
        # Every thread had an hour's work, so this is answered only if hanging up stopped it.
        assert answer(api, "hint", game="3x3+misere") == {"move": 4, "guess": False}

        with ExitStack() as searches:
            lines = begin_search()
            server.process.send_signal(signal.SIGINT)
            assert all("depth" in line for line in lines)
            server.process.wait(60)


def test_runs_are_listed_with_their_checkpoints(api):
    runs = {run["name"]: run for run in api.get("players").json()["runs"]}
    assert "damaged" not in runs
    assert (runs["<b>novice"]["knowledge"], runs["<b>novice"]["help"]) == ([], [])
    assert "solver" in runs["Pretrained 6x6"]["help"]
    for name, same_rules in ("3x3k3", True), ("3x3+misere", False):
        game = api.post("game", json={"game": name}).json()
        assert (game["fingerprint"] == runs["<b>novice"]["fingerprint"]) == same_rules
    labels = [checkpoint["label"] for checkpoint in runs["<b>novice"]["checkpoints"]]
    assert labels[:2] == ["best", "last"]
    assert labels[-1] == "step 0"
    own = api.post("game", json={"game": runs["own/patterns"]["game"], "moves": [0, 1, 2, 3, 4]})
    assert own.json()["positions"][-1]["line"] == [0, 2, 4]


def test_a_run_that_appears_or_vanishes_is_noticed(api, runs):
    request = {**EMPTY, "player": "run:copy/best"}
    shutil.copytree(runs / "<b>novice", runs / "copy")
    assert api.post("move", json=request).status_code == 400
    api.get("players")
    assert answer(api, "move", **request)["move"] in range(9)
    shutil.rmtree(runs / "copy")
    assert "is gone" in api.post("move", json=request).json()["error"]


def test_pretrained_networks_are_offered_even_without_runs(runs, tmp_path, monkeypatch):
    shutil.copy(runs / "<b>novice/checkpoints/best.safetensors", tmp_path / "3x3.safetensors")
    monkeypatch.setattr("inarow.loading.source._PRETRAINED", tmp_path)
    catalog = Catalog(tmp_path / "missing")
    assert [run["name"] for run in catalog.listing()["runs"]] == ["Pretrained 3x3"]
    assert catalog.player("pretrained:3x3", parse_game("3x3")).deterministic


def test_preferences_are_the_learners_own_scores(api, runs):
    player = inarow.load_player(runs / "<b>novice" / "checkpoints" / "last.safetensors")
    openings = {
        moves: Board(parse_game("3x3")).play_all(moves) for moves in permutations(range(9), 4)
    }
    moves = next(
        moves for moves, board in openings.items() if player.scores(*board.observe()).any()
    )
    seen = openings[moves].observe()
    scores = player.scores(*seen)[0].tolist()
    expected = [None if cell in moves else score for cell, score in enumerate(scores)]
    found = answer(api, "preferences", **EMPTY, moves=moves, player="run:<b>novice/last")
    assert found == {
        "kind": "value",
        "scores": expected,
        "choice": player.act(*seen)[0],
        "estimate": None,
    }


def test_a_runs_card_has_the_figures_of_that_very_checkpoint(api, runs):
    for name, row in ("step-000000000000", 0), ("last", -1):
        card = api.post("card", json={"player": f"run:<b>novice/{name}"}).json()
        told = {what: result for what, result, _ in card["strength"]}
        metrics = Run(runs / "<b>novice").metrics()[row]
        wins = (metrics["eval/random/x/win_rate"] + metrics["eval/random/o/win_rate"]) / 2
        assert told["Against Random"].startswith(f"wins {wins:.0%}")
        assert told["Training"] == f"{metrics['games']:,} games"


def test_every_documented_label_has_a_meaning():
    page = (Path(__file__).parents[2] / "docs/training.md").read_text(encoding="utf-8")
    tables = page[page.index("| `knowledge` |") : page.index("### What `rule-family`")]
    assert {*re.findall(r"^\| `(.+?)`", tables, re.MULTILINE)} == {"knowledge", "help", *MEANINGS}


@pytest.mark.parametrize(
    ("text", "file", "game", "moves"),
    [
        ("b2, A1\r\n", None, "3x3", [4, 0]),
        ("1. b2 a1\n2. c3", None, "3x3", [4, 0, 8]),
        ("1. b2 a1\n2. c3", "one.txt", "3x3", [4, 0, 8]),
        ("b2a1\nc3", "two.txt", "3x3", [4, 0]),
        ("(;GM[4];B[hh])", None, "gomoku", [112]),
        ("(;SZ[9];B[ba]C[é])", "a.SGF", "9x9k5", [1]),
        ("Piskvorky 20x20, 11:11, 0\r\n2,2,100\r\n-1", None, "20x20k5", [21]),
        ('{"game": "connect4+misere", "moves": "4 4"}', "a.jsonl", "connect4+misere", [38, 31]),
        ('{"game": "4x4", "moves": ""}', "a.jsonl", "4x4", []),
    ],
)
def test_a_record_opens_on_the_board_that_it_names(api, text, file, game, moves):
    opened = api.post("open", json={**EMPTY, "text": text, "file": file}).json()
    assert (opened["game"], opened["moves"]) == (game, moves)


def test_games_of_own_patterns_pass_between_the_page_and_the_commands(api, tmp_path):
    (file,) = inarow.write_games(tmp_path / "a.jsonl", [[4, 0]], TRIANGLES)
    opened = api.post("open", json={**EMPTY, "text": file.read_text(), "file": file.name}).json()
    saved = api.post("save", json={"game": opened["game"], "moves": [4, 0, 2], "ending": ".jsonl"})
    file.write_text(saved.json()["text"])
    assert (opened["moves"], inarow.read_games(file, TRIANGLES)) == ([4, 0], [[4, 0, 2]])


def test_a_file_opens_in_its_own_encoding(api):
    content = base64.b64encode("(;CA[Big5]SZ[15];B[hh]C[成功];W[ii])".encode("big5")).decode()
    opened = api.post("open", json={**EMPTY, "content": content, "file": "a.sgf"}).json()
    assert (opened["game"], opened["moves"]) == ("gomoku", [112, 128])


def test_the_line_that_beats_a_player_replays(api):
    weakness = answer(api, "audit", player=NOVICE)
    seat, line = weakness["seat"], weakness["line"]
    assert Board(parse_game("3x3")).play_all(line).result(seat) == -1
    for ply in range("xo".index(seat), len(line), 2):
        assert answer(api, "move", **EMPTY, moves=line[:ply], player=NOVICE)["move"] == line[ply]


@pytest.mark.parametrize("path", ["move", "preferences", "audit", "card"])
def test_only_listed_players_are_loaded(api, runs, path):
    unlisted = ["run:../unlisted/best", str(runs.parent / "unlisted"), str(runs / "<b>novice")]
    for player in [
        *unlisted,
        "py:inarow.agents.players.random:RandomPlayer",
        "human",
        "minimax:depth=60",
    ]:
        response = api.post(path, json={**EMPTY, "player": player})
        assert response.status_code == 400
        assert "that this server lists" in response.json()["error"]


def test_a_game_is_never_read_from_a_file(api, tmp_path):
    file = tmp_path / "game.yaml"
    file.write_text("{rows: 1, columns: 2, patterns: [[0]]}")
    assert inarow.load_game(str(file)).cells == 2
    assert "is not a game" in api.post("game", json={"game": str(file)}).json()["error"]


@pytest.mark.parametrize(
    ("path", "body", "reason"),
    [
        ("game", {"game": "99x99"}, "at most 26x26"),
        ("game", {**EMPTY, "moves": [4, 4]}, "taken"),
        ("game", {**EMPTY, "moves": [10**30]}, "not from 0 to 8"),
        ("game", {**EMPTY, "moves": [True]}, "valid integer"),
        ("game", {}, "game: Field required"),
        ("open", {**EMPTY, "text": "b2b2"}, "Move 2, b2: That cell is taken"),
        ("open", {**EMPTY, "text": "(;SZ[99])"}, "at most 26x26"),
        ("open", {**EMPTY, "text": '{"game": "game.yaml"}'}, "is not a game"),
        ("open", {**EMPTY, "text": "", "file": "a.txt"}, "a.txt has no game"),
        ("open", {**EMPTY, "text": " "}, "no moves"),
        ("review", {**EMPTY, "moves": [4, 4], "first": 1}, "taken"),
        ("save", {**EMPTY, "ending": ".sgf"}, "cannot be saved as .sgf"),
        ("hint", {**EMPTY, "moves": [0, 3, 1, 4, 2]}, "The game is over"),
        ("move", {"game": "4x4", "player": NOVICE}, "trained on 3x3"),
    ],
)
def test_a_wrong_request_is_explained(api, path, body, reason):
    response = api.post(path, json=body)
    assert response.is_client_error
    assert reason in response.json()["error"]


def test_a_request_is_bounded_in_size(api):
    assert api.post("game", json={"game": "3x3" + " " * 199_000}).status_code == 200
    assert api.post("game", json={"game": "3x3" + " " * 200_000}).status_code == 413
    assert api.post("game", content=iter([b"{}"])).status_code == 411


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "localhost", "Origin": "http://localhost"}, 200),
        ({"Host": "other.example"}, 400),
        ({"Host": "localhost.other.example:8000"}, 400),
        ({"Host": "192.0.2.1"}, 400),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_host_and_origin_are_checked(api, headers, status):
    assert api.post("game", json=EMPTY, headers=headers).status_code == status


@pytest.mark.parametrize(("host", "status"), [("192.0.2.1:8000", 200), ("other.example", 400)])
def test_a_server_open_to_the_network_answers_to_addresses_but_not_to_names(host, status):
    in_process = httpx.ASGITransport(Guards(PlainTextResponse("ok"), host="0.0.0.0"))
    request = httpx.Request("GET", "http://localhost/", headers={"Host": host})
    assert asyncio.run(in_process.handle_async_request(request)).status_code == status


def test_the_page_is_on_loopback_and_may_load_nothing_from_elsewhere(api, server):
    assert server.address.startswith("http://127.0.0.1:")
    assert "default-src 'self'" in api.get(server.address).headers["Content-Security-Policy"]
    assert api.get(f"{server.address}/docs").status_code == 404


def test_a_port_in_use_and_wrong_options_are_explained(cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for options, reason in [
            (("--port", taken.getsockname()[1]), "Try another --port"),
            (("--port", 70_000), "from 0 to 65535"),
            (("--runs", tmp_path / "missing"), "no folder"),
            (("--seconds", 0), "Thinking time"),
        ]:
            status, _, err = cli("serve", *options)
            assert (status, reason in err) == (2, True)
