"""How long `perfect` thinks, and matches between the levels. About a minute."""

import time
from itertools import pairwise

import numpy as np

from benchmarks.common import record
from inarow import evaluate, load_player
from inarow.game.board import Board
from inarow.game.text.notation import parse_game

TIMED_GAMES = 1000
LADDER = ("random", "minimax:easy", "minimax:medium", "minimax:hard", "perfect")
LADDER_GAMES = 100


def thinking_times(name: str) -> list[str]:
    """`perfect`, in alternate seats, against an opponent whose moves are half perfect, half random.

    The opponent has a table of its own, so that it does none of the timed player's work.
    """
    game, rng = parse_game(name), np.random.default_rng(0)
    timed, *opponents = (load_player(text, game) for text in ("perfect", "perfect", "random"))
    opponents[0].act(*Board(game).observe())  # compiles
    seconds = []
    for number in range(TIMED_GAMES):
        board = Board(game)
        while not board.finished:
            player = timed if board.ply % 2 == number % 2 else opponents[rng.integers(2)]
            seen, started = board.observe(), time.thread_time()
            [move] = player.act(*seen, rng)
            if player is timed:
                seconds.append(time.thread_time() - started)
            board = board.play(move)
    figures = np.mean(seconds), *np.percentile(seconds, [50, 90, 99, 99.9, 100])
    return [name, f"{len(seconds):,}", *(f"{1000 * figure:.2f}" for figure in figures)]


def match(name: str, player: str, opponent: str) -> str:
    seats = evaluate(player, game=name, against=[opponent], games=LADDER_GAMES, seed=0)
    rates = np.mean([(seat.win, seat.tie, seat.loss) for seat in seats], axis=0)
    return " / ".join(f"{100 * rate:.0f}" for rate in rates)


if __name__ == "__main__":
    boards = ("3x3", "4x4", "5x5", "6x6")
    record(
        "perfect-times",
        "minimax_players",
        ["game", "moves", "mean", "median", "90%", "99%", "99.9%", "longest"],
        map(thinking_times, (*boards, "connect4")),
    )
    record(
        "minimax-ladder",
        "minimax_players",
        ["% won / tied / lost", "against", *boards],
        (
            (player, opponent, *(match(name, player, opponent) for name in boards))
            for opponent, player in pairwise(LADDER)
        ),
    )
