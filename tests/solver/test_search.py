import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inarow.errors import InputError
from inarow.game import batch
from inarow.game.arrays import LOSS, TIE, WIN
from inarow.game.board import Board
from inarow.game.definition import Game
from inarow.game.text.notation import parse_game, parse_position
from inarow.solver.engine import FULL_TIMING, Engine
from inarow.solver.exact.state import ALL_TECHNIQUES, Technique
from inarow.solver.limits import TO_THE_END
from inarow.solver.scores import WON
from inarow.solver.solver import ILLEGAL, UNKNOWN, Solver
from tests.solver.plain import plain_move_scores, plain_score
from tests.strategies import games, unfinished_boards


def openings(game, least, most, count, seed=0):
    rng = np.random.default_rng(seed)
    positions, plies = batch.random_openings(game, rng.integers(least, most + 1, count), rng)
    return positions[plies >= least]


@settings(max_examples=150)
@given(st.data(), games(max_cells=8), st.sampled_from([0, 1]))
def test_scores_and_moves_are_plain_minimaxs_with_a_cold_warm_or_tiny_table(data, game, table_mb):
    engine = Engine(game, table_mb=table_mb)
    for _ in range(4):
        board = data.draw(unfinished_boards(game))
        depth = data.draw(st.sampled_from([1, 2, 3, 4, 5, TO_THE_END, TO_THE_END]))
        seeds = np.array([data.draw(st.integers(0, 99))])
        [score], [move] = engine.search(board.positions, depth, timing=FULL_TIMING, seeds=seeds)
        assert score == plain_score(board, depth)
        assert depth == 1 or plain_move_scores(board, depth)[move] == score


@given(st.data(), games(max_cells=8))
def test_move_values_are_plain_minimaxs(data, game):
    board = data.draw(unfinished_boards(game))
    scores = plain_move_scores(board, TO_THE_END)
    expected = [np.sign(scores[cell]) if cell in scores else ILLEGAL for cell in range(game.cells)]
    assert Solver(game).move_values(board.positions).tolist() == [expected]


@pytest.mark.parametrize("seed", range(30))
def test_pruning_is_sound_on_random_games_too_large_for_plain_minimax(seed):
    rng = np.random.default_rng(seed)
    patterns = [rng.choice(12, rng.integers(3, 6), replace=False) for _ in range(4 + seed)]
    game = Game(3, 4, patterns)
    positions = openings(game, 0, 5, 20, seed)
    expected, _ = Engine(game, techniques=Technique.table).search(positions, game.cells)
    assert Engine(game).search(positions, timing=FULL_TIMING)[0].tolist() == expected.tolist()


@pytest.mark.parametrize(
    "name", ["5x5", "4x4+squares", "6x6", "4x5+gravity", "4x4+misere", "4x4k3+misere+gravity"]
)
@pytest.mark.slow
def test_no_technique_or_table_size_changes_a_score_or_a_seeded_move(name):
    game = parse_game(name)
    positions = openings(game, 1, 10, 16)
    seeds = np.arange(len(positions))
    expected = Engine(game, techniques=Technique(0), table_mb=0).search(positions, 5, seeds=seeds)
    engines = [Engine(game, techniques=ALL_TECHNIQUES ^ off, table_mb=1) for off in Technique]
    for engine in [*engines, Engine(game, table_mb=0), Engine(game, table_mb=1, threads=2)]:
        engine.search(positions, 3)
        np.testing.assert_array_equal(engine.search(positions, 5, seeds=seeds), expected)


def test_distances_in_the_table_stay_right_at_another_ply():
    game = parse_game("3x4k3")
    engine, board = Engine(game), Board(game)
    for plies in range(7, 0, -1):
        [score], [move] = engine.search(board.positions, timing=FULL_TIMING, seeds=np.zeros(1, int))
        assert abs(score) == WON - plies
        board = board.play(move)
    assert board.winner == "x"


def test_cell_63_is_a_cell_like_any_other():
    game = Game(8, 8, [[63, 62, 61], [63, 55, 47]])
    board = Board(game).play_all([62, 0, 55, 1])
    values = Solver(game).move_values(board.positions)[0]
    assert np.flatnonzero(values == WIN).tolist() == [63]


@pytest.mark.parametrize("table_mb", [0.001, 4])
def test_threads_give_the_same_results(table_mb):
    game = parse_game("5x5")
    positions = openings(game, 5, 12, 100)
    expected = Solver(game, table_mb=4).values(positions).tolist()
    solver = Solver(game, table_mb=table_mb, threads=3)
    assert set(expected) == {WIN, TIE, LOSS}
    assert [solver.values(position[None])[0] for position in positions[:20]] == expected[:20]
    assert solver.values(positions).tolist() == expected


def test_each_position_has_its_own_budget_and_giving_up_leaves_the_table_sound():
    game = parse_game("5x5")
    won = parse_position(game, "xxx../ooo../...../...../.....")
    positions = np.concatenate([Board(game).positions, won.positions])
    solver = Solver(game, book=False, max_nodes=100)
    assert solver.values(positions).tolist() == [UNKNOWN, WIN]
    assert UNKNOWN in solver.move_values(positions)[0]
    solver.max_nodes = 10**6
    assert solver.values(positions).tolist() == [TIE, WIN]


def test_an_empty_batch_has_no_results():
    solver = Solver(parse_game("3x3"), threads=2)
    assert solver.values(batch.empty_positions(0)).shape == (0,)
    assert solver.move_values(batch.empty_positions(0)).shape == (0, 9)


@pytest.mark.parametrize(
    "setting",
    [{"table_mb": 1e9}, {"table_mb": float("nan")}, {"threads": 0}, {"max_nodes": 1e30}],
)
def test_absurd_settings_are_refused(setting):
    with pytest.raises(InputError, match="must be from"):
        Solver(parse_game("3x3"), **setting)


def test_a_solver_takes_game_text_and_observations():
    solver = Solver("4x4+gravity")
    positions = openings(solver.game, 0, 10, 30)
    observations, _ = batch.observe(solver.game, positions)
    for ask in solver.values, solver.move_values:
        np.testing.assert_array_equal(ask(observations.astype(np.float32)), ask(positions))


@pytest.mark.parametrize(
    ("own", "other", "message"),
    [
        ([6], [6], "both sides' marks"),
        ([3, 4], [6, 7, 8], "finished game"),
        ([6], [], "side to move in plane 0"),
        ([], [0], "nothing under it"),
    ],
)
def test_an_observation_that_is_no_position_to_solve_is_refused(own, other, message):
    planes = np.zeros((2, 9, 2), np.int8)
    planes[1, own, 0] = planes[1, other, 1] = 1
    with pytest.raises(InputError, match=f"Observation 1 .*{message}"):
        Solver("3x3+gravity").values(planes.reshape(2, 3, 3, 2))


def test_observations_of_another_shape_are_refused():
    with pytest.raises(InputError, match=r"\(n, 3, 3, 2\), not \(3, 3, 2\)"):
        Solver("3x3").move_values(np.zeros((3, 3, 2)))


def test_a_pickled_solver_keeps_its_settings_and_not_its_table():
    solver, empty = Solver("5x5", book=False, max_nodes=100), batch.empty_positions(1)
    solver.values(empty)
    stored = pickle.dumps(solver)
    assert len(stored) < 2000
    assert pickle.loads(stored).values(empty).tolist() == [UNKNOWN]
