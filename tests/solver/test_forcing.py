import json
from pathlib import Path

import numpy as np
import pytest

import inarow
from inarow.game import batch
from inarow.game.tally import make_tally, set_position
from inarow.game.text.notation import parse_position
from inarow.solver.solver import UNKNOWN
from inarow.solver.threats.forcing import MAX_PLIES, defences, make_forcing, proven, time_wins

GOMOKU = inarow.load_game("gomoku")
REFERENCE = Path(__file__).parents[1] / "data/gomoku-forced-wins.jsonl"


@pytest.mark.slow
def test_every_reference_position_is_settled_and_its_line_ends_so():
    for entry in map(json.loads, REFERENCE.read_text().splitlines()):
        board = parse_position(GOMOKU, entry["position"])
        solution = inarow.solve(GOMOKU, board, max_nodes=100_000)
        assert (solution.exact, solution.value, solution.plies) == (True, entry["value"], None)
        assert board.play_all(solution.line).result(board.seat) == (entry["value"] == "win") * 2 - 1


@pytest.mark.parametrize(
    ("text", "plies"),
    [
        ("5x5", 10),
        ("6x6", 13),
        ("6x6k5", 22),
        ("5x5+squares", 8),
        ("5x6+gravity", 12),
        ("4x4+misere", 10),
    ],
)
def test_all_that_it_claims_agrees_with_the_exact_solver(text, plies):
    game, rng = inarow.load_game(text), np.random.default_rng(0)
    positions, _ = batch.random_openings(game, plies + rng.integers(6, size=300), rng)
    positions = positions[batch.plies_of(positions) >= plies]
    rules, tally, state, claims = game.compiled, make_tally(), make_forcing(), 0
    lengths, moves = np.empty(game.cells, np.int64), np.empty(game.cells, np.int16)
    for position, values in zip(positions, inarow.Solver(game).move_values(positions), strict=True):
        set_position(rules, tally, position)
        state["node_limit"] = state["nodes"] + rng.choice([3, 10_000])
        for winning in True, False:
            if proven(rules, tally, state, winning, MAX_PLIES):
                assert values.max() == values[state["move"]] == (1 if winning else -1)
                claims += 1
        if time_wins(rules, tally, state, 1000, lengths):
            assert (values[lengths > 0] == 1).all()
        else:
            assert np.delete(values, moves[: defences(rules, tally, state, moves)]).max() <= -1
    assert claims >= 3


def test_an_open_three_leaves_few_defences_and_an_open_position_is_unknown():
    board, tally, state = parse_position(GOMOKU, "g8a1h8a15i8"), make_tally(), make_forcing()
    set_position(GOMOKU.compiled, tally, board.positions[0])
    state["node_limit"], moves = 100, np.empty(225, np.int16)
    assert (
        {110, 114}
        <= {*moves[: defences(GOMOKU.compiled, tally, state, moves)]}
        <= {*range(109, 116)}
    )
    solver = inarow.Solver(GOMOKU)
    values = solver.move_values(board.positions)[0]
    assert solver.values(board.positions) == values[110] == values[114] == UNKNOWN
    assert [move for move in board.legal_moves if values[move] != -1] == [110, 114]


@pytest.mark.parametrize("value_only", [False, True])
def test_two_open_threes_at_once_win(value_only):
    board = parse_position(GOMOKU, "f8a1 g8a15 h6o1 h7o15")
    solution = inarow.solve(GOMOKU, board, value_only=value_only)
    assert solution.value == "win"
    assert value_only or board.play_all(solution.line).winner == "x"


@pytest.mark.parametrize("level", ["easy", "medium", "hard", "depth=1", "seconds=0.02"])
def test_minimax_wins_blocks_and_stays_near_the_marks(level):
    def move(text):
        player = inarow.load_player(f"minimax:{level}", GOMOKU, seed=0)
        return player.act(*parse_position(GOMOKU, text).observe()).item()

    assert move("a1a3 b1b3 c1c3 d1d3") == 4
    assert move("a1a3 b1b3 c1c5 d1") == 4
    assert max(abs(np.subtract(divmod(move("c12"), 15), (11, 2)))) <= 4


@pytest.mark.parametrize(
    ("game", "stronger", "weaker"),
    [
        ("gomoku", "minimax:medium", "minimax:easy"),
        ("gomoku", "minimax:hard", "minimax:medium"),
        ("9x9k4+gravity", "minimax:medium", "random"),
        ("9x9k4+misere", "minimax:easy", "random"),
        ("9x9k4", "mcts:300", "random"),
    ],
)
@pytest.mark.slow
def test_more_search_plays_better(game, stronger, weaker):
    matches = inarow.evaluate(stronger, game, against=weaker, games=8, opening_moves=2)
    assert sum(match.win - match.loss for match in matches) > 0.5
