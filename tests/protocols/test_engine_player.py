import gc
import sys
import time
from pathlib import Path

import pytest

import inarow
from inarow.game.board import Board
from inarow.protocols import engine_player
from tests.training.tiny import tiny

ENGINE = """\
import os, subprocess, sys, time
folder = os.path.dirname(sys.argv[0])
helper = subprocess.Popen(["sleep", "600"], stdout=subprocess.DEVNULL)
print(os.getpid(), helper.pid, file=open(folder + "/pids", "a"))
log, taken, deaf = open(folder + "/log", "a", 1), [], False
for line in sys.stdin:
    log.write(line)
    if deaf:
        deaf = False
    elif line.startswith("START"):
        print("MESSAGE hello\\r\\nOK\\r", flush=True)
    elif line.startswith("ABOUT"):
        print('name="test"', flush=True)
    elif line.startswith("BOARD"):
        taken = []
    elif line[0].isdigit():
        taken.append(line.rsplit(",", 1)[0])
    elif line.startswith("DONE"):
        move = next(m for m in (f"{x},{y}" for y in range(9) for x in range(9)) if m not in taken)
        FAULT
        print("DEBUG 1,1\\n" + move, flush=True)
"""


@pytest.fixture
def engine(tmp_path, monkeypatch):
    """Makes a program that takes the first free cell. Afterwards none of its processes is left."""
    monkeypatch.setattr(engine_player, "GRACE_SECONDS", 1)

    def made(fault="pass"):
        path = tmp_path / "my engine"
        path.write_text(f"#!{sys.executable} -S\n" + ENGINE.replace("FAULT", fault))
        path.chmod(0o755)
        return f"engine:{path}"

    yield made
    gc.collect()
    pids = (tmp_path / "pids").read_text().split() if (tmp_path / "pids").exists() else []
    deadline = time.monotonic() + 10
    while any(map(is_running, pids)) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert not any(map(is_running, pids))


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split(") ")[-1][0] != "Z"
    except OSError:
        return False


def test_it_is_told_its_limits_and_the_stones_in_the_order_played(engine, tmp_path):
    player = inarow.load_player(engine() + ",seconds=0.5, nodes=1e3", "9x9k5")
    board = Board(inarow.load_game("9x9k5"))
    for reply in 80, 40, 60:
        board = board.play(reply)
        board = board.play(player.act(*board.observe()).item())
    log = (tmp_path / "log").read_text().splitlines()
    assert {"START 9", "INFO timeout_turn 500", "INFO max_node 1000", "INFO rule 0"} <= {*log}
    assert log[-7:] == ["BOARD", "8,8,2", "0,0,1", "4,4,2", "1,0,1", "6,6,2", "DONE"]


def test_one_that_drops_the_command_after_its_move_still_plays(engine):
    as_x, _ = inarow.evaluate(engine("deaf = True"), "9x9k5", against="random", games=1)
    assert (as_x.forfeits, as_x.win) == (0, 1)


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
        as_x, as_o = inarow.evaluate(faulty, "9x9k5", against="random", games=1)
    assert [(as_x.forfeits, as_x.win), (as_o.forfeits, as_o.loss)] == [(0, 1), (1, 1)]


def test_one_that_always_fails_is_given_up_on(engine, cli, tmp_path):
    shown = cli(
        "eval", "random", "--game", "9x9k5", "--against", engine("os._exit(1)"), "--games", 50
    )
    assert "forfeited 50 games against o" in shown.out
    assert "and all that are left" in shown.err
    assert len((tmp_path / "pids").read_text().splitlines()) == 3


@pytest.mark.filterwarnings("ignore::inarow.Notice")
def test_training_labels_it_and_leaves_forfeited_games_out(engine, tmp_path):
    opponent = engine("if '8,8' in taken and len(taken) == 1: os._exit(1)")
    config = tiny("dqn", game="9x9k5", steps=300, parallel_games=8, opponents={opponent: 1})
    assert inarow.train(config | {"snapshots": {}, "exploiter": {}}, out=tmp_path / "a").help == (
        "engine",
    )
    with pytest.raises(inarow.InputError, match="forfeited every game of a round"):
        inarow.train(config | {"opponents": {engine("os._exit(1)"): 1}}, out=tmp_path / "b")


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
