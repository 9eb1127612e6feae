import gc
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import inarow
from inarow.evaluation.openings import distinct_openings
from inarow.evaluation.ratings.tournament import round_robin
from inarow.game.board import Board
from inarow.protocols import manager
from tests.training.tiny import tiny

pytestmark = pytest.mark.slow

# It keeps to the protocol as Gomocup's own template does: BOARD adds to the stones that it has.
ENGINE = """\
import os, subprocess, sys, time
helper = subprocess.Popen(["sleep", "600"], stdout=subprocess.DEVNULL)
print(os.getpid(), helper.pid, file=open("pids", "a"), flush=True)
log, taken, deaf = open("log", "a", 1), [], False
for line in sys.stdin:
    log.write(line)
    command, _, argument = line.strip().partition(" ")
    if deaf:
        deaf = False
    elif command in KNOWN_STARTS:
        taken = []
        print("MESSAGE hello\\r\\nOK\\r", flush=True)
    elif command == "ABOUT":
        print('name="test"', flush=True)
    elif command == "PLAY":
        taken.append(argument)
        print(argument, flush=True)
    elif command[0].isdigit():
        if (stone := command.rsplit(",", 1)[0]) in taken:
            print("ERROR that cell is taken", flush=True)
        taken.append(stone)
    elif command in ("BEGIN", "TURN", "DONE"):
        taken += argument.split()
        move = next(m for m in (f"{x},{y}" for y in range(9) for x in range(9)) if m not in taken)
        FAULT
        taken += [move] * move[0].isdigit()
        print("DEBUG 1,1\\n" + move, flush=True)
    elif command == "END":
        break
    elif command not in ("INFO", "BOARD"):
        print("UNKNOWN", flush=True)
"""
GAME = inarow.load_game("9x9k5")


@pytest.fixture
def engine(tmp_path, monkeypatch):
    """Makes a program that takes the first free cell. Afterwards none of its processes is left."""
    monkeypatch.setattr(manager, "GRACE_SECONDS", 1)

    def made(fault="pass", starts=("START", "RESTART")):
        path, code = tmp_path / "my engine", ENGINE.replace("FAULT", fault)
        path.write_text(f"#!{sys.executable} -S\n" + code.replace("KNOWN_STARTS", repr(starts)))
        path.chmod(0o755)
        return f"engine:{path}"

    yield made
    gc.collect()
    pids = (tmp_path / "pids").read_text().split() if (tmp_path / "pids").exists() else []
    assert soon(lambda: not any(map(is_running, pids)))


def soon(holds, seconds=10):
    deadline = time.monotonic() + seconds
    while not holds() and time.monotonic() < deadline:
        time.sleep(0.01)
    return holds()


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split(") ")[-1][0] != "Z"
    except OSError:
        return False


def commands(folder):
    """From the log in the engine's working folder, which must be its own."""
    lines = (folder / "log").read_text().splitlines()
    return [line for line in lines if not line.startswith(("INFO", "ABOUT"))]


def test_it_is_told_its_limits_and_each_move_and_restarts_for_another_game(engine, tmp_path):
    player = inarow.load_player(engine() + ",seconds=0.5, nodes=1e3", GAME)
    lines = [], [0, 80], [40], [0, 80, 1, 60]
    assert [player.act(*Board(GAME).play_all(line).observe()).item() for line in lines] == [
        0,
        1,
        0,
        2,
    ]
    log = (tmp_path / "log").read_text().splitlines()
    assert {"INFO timeout_turn 500", "INFO max_node 1000", "INFO rule 0"} <= {*log}
    assert commands(tmp_path) == [
        *("START 9", "BEGIN", "TURN 8,8"),
        *("RESTART", "BOARD", "4,4,2", "DONE"),
        *("RESTART", "BOARD", "0,0,1", "8,8,2", "1,0,1", "6,6,2", "DONE"),  # in the order played
    ]


@pytest.mark.parametrize(
    ("habit", "starts", "processes"),
    [
        ("pass", ("START", "RESTART"), 1),
        ("pass", ("START",), 6),
        ("move = 'SUGGEST ' + move", ("START", "RESTART"), 1),
        ("deaf = True", ("START", "RESTART"), 1),  # to the command that follows its move
    ],
)
def test_one_that_keeps_to_the_protocol_plays_each_game_through(
    engine, tmp_path, habit, starts, processes
):
    player, saved = engine(habit, starts), tmp_path / "games.txt"
    matches = inarow.evaluate(player, GAME, against="random", games=3, save_games=saved)
    assert [match.forfeits for match in matches] == [0, 0]
    assert all(Board(GAME).play_all(line).finished for line in inarow.read_games(saved, GAME))
    sent = commands(tmp_path)
    assert (sent.count("BEGIN"), sent.count("BOARD"), sent.count("START 9")) == (3, 3, processes)


def test_it_follows_one_game_at_a_time_in_a_round_robin(engine, tmp_path):
    players = [inarow.load_player(text, GAME) for text in (engine(), "random", "minimax:easy")]
    rng = np.random.default_rng(0)
    results = round_robin(GAME, players, distinct_openings(GAME, 2, 2, rng), rng, lambda _: None)
    assert commands(tmp_path).count("BOARD") == 2 * 2 * 2
    assert (results[2, :2] >= results[1, [0, 2]]).all()


def test_openings_vary_against_a_deterministic_player(engine):
    as_x, _ = inarow.evaluate(engine(), GAME, against=lambda _, masks: masks.argmax(1), games=3)
    assert (as_x.opening_moves, as_x.distinct_games) == (2, 3)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("time.sleep(600)", "gave no answer in 1 s"),
        ("os._exit(7)", "ended, with exit status 7"),
        ("move = taken[0]", "which is taken"),
        ("move = '9,0'", "played 9,0, which is off the board"),
        ("move = 'ERROR no memory'", "answered 'ERROR no memory'"),
    ],
)
def test_a_fault_forfeits_that_game_alone(engine, fault, message):
    faulty = engine(f"if len(taken) == 3: {fault}") + ",seconds=0"
    with pytest.warns(inarow.Notice, match=f"{message}, and forfeits that game"):
        as_x, as_o = inarow.evaluate(faulty, GAME, against="random", games=1)
    assert [(as_x.forfeits, as_x.win), (as_o.forfeits, as_o.loss)] == [(0, 1), (1, 1)]


def test_one_that_never_moves_is_an_error_and_no_win(engine, cli):
    shown = cli("eval", "random", "--game", GAME, "--against", engine("os._exit(1)"), "--games", 1)
    assert (shown.status, shown.out) == (2, "")
    assert "ended, with exit status 1, and never made a move" in shown.err


def test_one_that_stops_moving_is_an_error_that_keeps_the_earlier_games(engine, cli):
    breaks = engine("if 'RESTART' in open('log').read(): os._exit(1)")
    shown = cli("eval", "random", "--game", GAME, "--against", breaks, "--games", 50, "--json")
    assert shown.status == 2
    assert "has failed 3 times in a row" in shown.err
    rows = [(match["games"], match["opponent_forfeits"]) for match in json.loads(shown.out)]
    assert rows == [(2, 1), (1, 1)]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_hung_engine_ends_with_us_and_the_finished_games_are_kept(engine, tmp_path, number):
    hangs = engine(
        "if open('log').read().count('RESTART') == 2: open('hung', 'w'); time.sleep(600)"
    )
    options = ["--game", "9x9k5", "--against", "random", "--save-games", "games.txt", "--json"]
    command = [sys.executable, "-m", "inarow", "eval", f"{hangs},seconds=600", *options]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as evaluating:
        assert soon((tmp_path / "hung").exists, seconds=300)
        os.kill(evaluating.pid, number)
        printed, _ = evaluating.communicate()
    assert len(inarow.read_games(tmp_path / "games.txt", GAME)) == 2
    if number == signal.SIGTERM:
        assert evaluating.returncode == 128 + number
        assert [match["games"] for match in json.loads(printed)] == [1, 1]


@pytest.mark.filterwarnings("ignore::inarow.Notice")
def test_training_labels_it_and_leaves_forfeited_games_out(engine, tmp_path):
    opponent = engine("if taken[-1:] == ['8,8'] and len(taken) > 1: os._exit(1)")
    config = tiny("dqn", game="9x9k5", steps=300, parallel_games=8, opponents={opponent: 1})
    assert inarow.train(config | {"snapshots": {}, "exploiter": {}}, out=tmp_path / "a").help == (
        "engine",
    )
    with pytest.raises(inarow.InputError, match="never made a move"):
        inarow.train(config | {"opponents": {engine("os._exit(1)"): 1}}, out=tmp_path / "b")
    gives_up = {"opponents": {engine("if len(taken) > 1: os._exit(1)"): 1}, "parallel_games": 1}
    with pytest.raises(inarow.InputError, match="failed 3 times in a row"):
        inarow.train(config | gives_up, out=tmp_path / "c")


@pytest.mark.parametrize(
    ("ending", "game", "message"),
    [
        ("", "9x9k4", "plays five in a row, not 9x9k4"),
        ("", "3x3", "plays five in a row, not 3x3"),
        ("s", "gomoku", "is not a program that can be run"),
        (",node=5", "gomoku", "Did you mean 'nodes'"),
        (",seconds=x", "gomoku", "must be a number"),
        (",seconds=nan", "gomoku", "must be from 0 to"),
    ],
)
def test_bad_text_is_refused(engine, ending, game, message):
    with pytest.raises(inarow.InputError, match=message):
        inarow.load_player(engine() + ending, game)
