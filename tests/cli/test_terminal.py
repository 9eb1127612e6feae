import gc
import io
import os
import re
import select
import signal
import subprocess
import sys
import weakref

import pytest

import inarow
from inarow.solver.exact.frontier import NO_FRONTIER

TWO_PEOPLE = ("--x", "human", "--o", "human")
X_WINS = "a1;a2;b1;b2;c1"


@pytest.fixture
def typing(cli, monkeypatch):
    """Runs `inarow play` on lines of input, which are split at semicolons. Returns its output."""

    def run(lines, *options):
        monkeypatch.setattr("sys.stdin", io.StringIO(lines.replace(";", "\n") + "\n"))
        status, out, err = cli("play", *options)
        assert status == 0, err
        return out

    return run


class Terminal:
    """`inarow play` in a process of its own, on a pseudo-terminal."""

    def __init__(self, *options):
        self._ours, theirs = os.openpty()
        command = [sys.executable, "-X", "importtime", "-m", "inarow", "play", *options]
        environment = {**os.environ, "TERM": "xterm", "NO_COLOR": ""}
        self.process = subprocess.Popen(
            command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment
        )
        os.close(theirs)
        self.shown = b""

    def until(self, pattern):
        """The text, without its styles, from now until `pattern` appears."""
        start = len(self.shown)
        while True:
            text = re.sub(
                r"\x1b\[[0-9;?]*[a-zA-Z]|\r", "", self.shown[start:].decode(errors="ignore")
            )
            if re.search(pattern, text):
                return text
            assert select.select([self._ours], [], [], 300)[0], f"No {pattern!r} in {text!r}"
            self.shown += os.read(self._ours, 65536)

    def type(self, keys):
        os.write(self._ours, keys.encode())

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self._ours)


@pytest.fixture
def terminal(request):
    if not hasattr(os, "openpty"):
        pytest.skip("This system has no pseudo-terminals.")
    opened = Terminal(*request.param)
    yield opened
    opened.close()


@pytest.mark.parametrize("terminal", [("--o", "perfect")], indirect=True)
def test_following_the_hints_at_the_prompt_ties_with_perfect(terminal):
    while "Play again" not in terminal.until("to move: |Play again"):
        terminal.type("hint\n")
        hint = re.search(r"Hint: (..) is a best move", terminal.until("to move: "))
        terminal.type(f"{hint[1].upper()}\n")
    terminal.type("\x04")  # Ctrl-D
    assert "Final score: human: 0, perfect: 0, ties: 1" in terminal.until(r"ties: \d+\n")
    assert terminal.process.wait(60) == 0
    assert re.search(rb"\x1b\[[0-9;]*36m", terminal.shown), "x is not in colour"
    assert re.search(rb"\| +numba\b", terminal.shown)
    assert not re.search(rb"\| +torch\b", terminal.shown)


@pytest.mark.parametrize(
    "terminal", [("--game", "8x8k5", "--x", "minimax:seconds=600")], indirect=True
)
def test_ctrl_c_leaves_cleanly_while_a_program_thinks(terminal):
    terminal.until(r"is thinking, depth \d")
    terminal.process.send_signal(signal.SIGINT)
    terminal.until("Final score")
    assert terminal.process.wait(60) == 0
    assert b"Traceback" not in terminal.shown


def test_the_last_move_and_the_winning_line_read_without_colour(typing):
    out = typing(X_WINS, *TWO_PEOPLE)
    assert "\x1b" not in out
    assert "1  x  x  .\n2  o (o) .\n" in out
    assert "1 [X][X](X)\n2  o  o  .\n3  .  .  .\n\nx (human 1) wins." in out


def test_a_wrong_move_is_explained_and_asked_again(typing):
    out = typing("2 2;2,2;d1;[bold]what;1,3", *TWO_PEOPLE)
    for reason in "b2 is taken by x", "d1 is off the board", "That is not a move":
        assert reason in out
    assert "1  .  . (o)\n2  .  x  .\n" in out


def test_the_score_follows_the_players_across_games_and_seats(typing):
    out = typing(f"{X_WINS};y;{X_WINS};swap;{X_WINS};n;{X_WINS}", *TWO_PEOPLE)
    assert out.endswith("Final score: human 2: 1, human 1: 2, ties: 0\n")


def test_undo_takes_a_result_out_of_the_score(typing):
    out = typing(f"{X_WINS};undo;c3;c2", *TWO_PEOPLE)
    assert out.endswith("Final score: human 1: 0, human 2: 1, ties: 0\n")


def test_undo_takes_back_the_programs_reply_too(typing):
    after_undo = typing("b2;undo;undo;quit").split("to move: ", 2)[2]
    assert "1  .  .  .\n2  .  .  .\n3  .  .  .\n" in after_undo
    assert "You have no move to undo." in after_undo


def test_the_hint_is_the_only_move_that_holds(typing):
    out = typing("hint", "--game", "3x3+misere")
    assert "2  . <.> .\n" in out
    assert "Hint: b2 is a best move." in out


def test_a_guess_is_called_a_guess(typing):
    out = typing("hint", "--game", "8x8k5", "--x", "perfect", "--seconds", "0.05")
    assert re.search(r"x \(perfect\) plays .., a guess", out)
    assert re.search(r"Hint: .. is a guess", out)
    assert "pip install" not in out


def test_a_guess_at_connect_four_without_the_book_says_once_what_to_install(typing, monkeypatch):
    for module in "exact.connect_four_book", "engine":
        monkeypatch.setattr(f"inarow.solver.{module}.load_frontier", lambda game: NO_FRONTIER)
    out = typing("hint;hint", "--game", "connect4", "--seconds", "0.01")
    assert (out.count("is a guess"), out.count('".[connect4]"')) == (2, 1)
    assert out.startswith("Connect Four. ")


@pytest.mark.parametrize(
    ("game", "moves", "ending"),
    [
        ("3x3+misere", X_WINS, "o (human 2) wins"),
        ("5x5+squares", "a1;e5;a2;e4;b1;c3;b2", "1 [X][X] .  .  .\n2 [X](X) .  .  .\n"),
        ("6x6+gravity", "a;b;1;2;a;b;a", "3 (X) .  .  .  .  .\n4 [X] o "),
        ("8x8+gravity", "h", "8  .  .  .  .  .  .  . (x)"),  # a column, not short for hint
    ],
)
def test_variants(typing, game, moves, ending):
    assert ending in typing(moves, "--game", game, *TWO_PEOPLE)


def test_two_programs_play_and_python_gets_the_score(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("\nswap\n"))
    assert inarow.play("3x4k3", "perfect", "perfect") == {"x": 2, "o": 1, "tie": 0}


def test_a_seed_repeats_the_games(typing):
    first, again, other = (
        typing("y", "--x", "random", "--o", "minimax:easy", "--seed", seed) for seed in (1, 1, 2)
    )
    assert first == again != other


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (("--o", "perfekt"), "Did you mean 'perfect'?"),
        (("--game", "27x27"), "at most 26x26"),
        (("--seconds", "nan"), "Thinking time must be"),
    ],
)
def test_a_wrong_option_is_explained(cli, options, reason):
    status, _, err = cli("play", *options)
    assert status == 2
    assert reason in err


def test_the_spinners_thread_is_not_left_holding_a_player(monkeypatch):
    lingering = []
    monkeypatch.setattr("rich.live._RefreshThread.start", lambda thread: lingering.append(thread))
    monkeypatch.setattr("sys.stdin", io.StringIO("b2\nquit\n"))
    player = inarow.load_player("pretrained:3x3")
    inarow.play(o=player)
    freed = weakref.finalize(player, lambda: None)
    del player
    gc.collect()
    assert lingering
    assert not freed.alive
