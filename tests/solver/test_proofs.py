import copy
import json
from pathlib import Path

import numpy as np
import pytest

import inarow
from inarow.certificates.writing import Claim, write_certificate
from inarow.game import batch
from inarow.game.arrays import LOSS, TIE, WIN
from inarow.game.board import Board
from inarow.game.text.notation import parse_position
from inarow.loading.guides import default_guide
from inarow.solver.proofs import progress
from inarow.solver.proofs.search import ProofSearch
from inarow.solver.proofs.solver import ProofSolver
from inarow.solver.proofs.strategies import keep_only

GOMOKU = inarow.load_game("gomoku")
DEEP_WINS = Path(__file__).parents[1] / "data/gomoku-deep-wins.jsonl"
#: x wins, with quiet moves. It takes about a million nodes.
HARD = parse_position(GOMOKU, "h8h7i7j6i9i8")
CORNERS = {"rows": 4, "columns": 5, "patterns": [[0, 4, 19], [0, 1], [2, 7, 12, 17, 18], [6, 7, 8]]}
CORNERS["patterns"] += [[7, 11, 13], [8, 12, 16], [3, 8, 13], [11, 12, 13], [5, 6, 10, 11]]


def is_certified(search, board, attempt, seat, folder):
    claim = Claim(seat, WIN, attempt.move, attempt.step, search.strategies.branches)
    write_certificate(folder / "proof.xz", board, [claim])
    return inarow.check(folder / "proof.xz").holds


def nonsense(observations, masks):
    rng = np.random.default_rng(int(masks.sum()))
    numbers = [np.nan, np.inf, -np.inf, -3, 0, 1e38, 0.5, 1, -1]
    return rng.choice(numbers, masks.shape), rng.choice(numbers, len(masks))


@pytest.mark.parametrize(
    ("text", "plies", "guide"),
    [
        ("3x3", 0, None),
        ("3x4k3", 0, nonsense),
        ("4x4", 7, None),
        ("5x5", 12, nonsense),
        ("6x6", 10, None),
        ("5x5+squares", 9, None),
        ("6x6k5", 23, None),
        (CORNERS, 4, None),
    ],
)
def test_it_proves_just_the_wins_and_losses_of_the_exact_solver(text, plies, guide, tmp_path):
    game, rng = inarow.load_game(text), np.random.default_rng(0)
    positions, _ = batch.random_openings(game, plies + rng.integers(5, size=60), rng)
    positions = np.unique(positions[batch.plies_of(positions) >= plies], axis=0)
    search, values = ProofSearch(game, guide, table_mb=8), inarow.Solver(game).values(positions)
    for position, value in zip(positions, values, strict=True):
        board = Board.at(game, position)
        for claimed in WIN, LOSS:
            attempt = search.prove(position, claimed == WIN, 10**6 if value == claimed else 5000)
            assert attempt.is_proven == (value == claimed), board
            assert not (attempt.is_proven and attempt.has_failed)
            if attempt.is_proven:
                winner = board.seat if claimed == WIN else "xo".replace(board.seat, "")
                assert is_certified(search, board, attempt, winner, tmp_path), board
    assert {*values} >= ({WIN, TIE, LOSS} if text in ("3x3", "5x5") else {WIN})


@pytest.mark.parametrize(
    "chosen",
    [
        pytest.param(slice(None), marks=pytest.mark.long, id="all"),
        pytest.param(slice(None, None, 13), id="some"),
        pytest.param(slice(125, 127), id="by forcing moves that take many nodes"),
    ],
)
def test_deep_wins_have_certificates_and_lines_that_end_so(chosen, tmp_path):
    for entry in map(json.loads, DEEP_WINS.read_text().splitlines()[chosen]):
        board, file = parse_position(GOMOKU, entry["position"]), tmp_path / "proof.xz"
        solution = inarow.solve(GOMOKU, board, certificate=file, force=True)
        assert solution.value == entry["value"] == solution.results[solution.line[0]]
        assert board.play_all(solution.line).result(board.seat) == (entry["value"] == "win") * 2 - 1
        assert inarow.check(file).holds


@pytest.mark.parametrize("settings", [{"table_mb": 1.5}, {"table_mb": 16, "thread_count": 3}])
def test_a_full_table_or_threads_still_give_a_sound_proof(settings, tmp_path, monkeypatch):
    search, thinned = ProofSearch(GOMOKU, default_guide(GOMOKU), **settings), []
    monkeypatch.setattr(search, "tidy", lambda **least: thinned.append(tidy(**least)))
    tidy = ProofSearch.tidy.__get__(search)
    attempt = search.prove(HARD.positions[0], True, 10**7)
    assert attempt.is_proven
    assert is_certified(search, HARD, attempt, "x", tmp_path)
    assert bool(thinned) == (settings["table_mb"] < 2)


def test_a_table_too_small_for_the_strategy_says_so():
    with pytest.warns(inarow.Notice, match="Raise --table-mb"):
        solution = inarow.solve(GOMOKU, HARD, value_only=True, book=False, table_mb=0)
    assert (solution.value, solution.nodes < 5e6) == (None, True)


def test_a_full_table_is_emptied_for_the_next_position():
    proofs = ProofSolver(GOMOKU, default_guide(GOMOKU), book=False, table_mb=0.1)
    assert (proofs.settle(HARD, 10**7).value, proofs.search.is_full) == (None, True)
    assert proofs.settle(parse_position(GOMOKU, "f8a1g8a15h6o1h7o15"), 10**5).value == WIN


def test_ctrl_c_just_after_the_strategies_are_renumbered_spoils_nothing(tmp_path, monkeypatch):
    def interrupted(*arguments):
        monkeypatch.undo()
        keep_only(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr("inarow.solver.proofs.search.keep_only", interrupted)
    search = ProofSearch(GOMOKU, default_guide(GOMOKU), table_mb=1.5)
    with pytest.raises(KeyboardInterrupt):
        search.prove(HARD.positions[0], True, 10**7)
    assert is_certified(search, HARD, search.prove(HARD.positions[0], True, 10**7), "x", tmp_path)


def test_an_interrupted_search_goes_on_from_its_file(tmp_path):
    guide, asked = default_guide(GOMOKU), []

    def interrupting(observations, masks):
        asked.append(1)
        if len(asked) == most:
            raise KeyboardInterrupt
        return guide(observations, masks)

    most = 0
    ProofSearch(GOMOKU, interrupting, 16).prove(HARD.positions[0], True, 10**7)
    whole, most = len(asked), len(asked) * 3 // 4
    asked.clear()
    first, second = (ProofSearch(GOMOKU, interrupting, 16) for _ in range(2))
    with pytest.raises(KeyboardInterrupt):
        first.prove(HARD.positions[0], True, 10**7)
    progress.save(first, tmp_path / "progress")
    progress.load(second, tmp_path / "progress")
    attempt = second.prove(HARD.positions[0], True, 10**7)
    assert attempt.is_proven
    assert is_certified(second, HARD, attempt, "x", tmp_path)
    assert len(asked) - most < 0.75 * whole


def test_solve_keeps_its_progress_and_refuses_other_files(cli, tmp_path):
    def solved(*more):
        options = "--no-book", "--value-only", "--json", "--resume", tmp_path / "progress", *more
        return json.loads(cli("solve", "gomoku", HARD, *options).out)

    assert solved("--max-nodes", "1e5")["value"] is None
    second, third = solved(), solved()
    assert (second["value"], third["value"]) == ("win", "win")
    assert third["nodes"] < second["nodes"] / 10

    (tmp_path / "notes").write_text("mine")
    kept = (tmp_path / "progress").read_bytes()
    too_small = cli("solve", "gomoku", HARD, "--resume", tmp_path / "progress", "--table-mb", 0)
    assert ("larger table" in too_small.err, (tmp_path / "progress").read_bytes()) == (True, kept)
    for game, file, message in [
        ("9x9k5", "progress", "another game"),
        ("gomoku", "notes", "does not hold the progress"),
        ("5x5", "new", "more than 64 cells"),
        ("9x9k5+gravity", "new", "without misere, gravity"),
    ]:
        status, _, error = cli("solve", game, "--resume", tmp_path / file)
        assert (status, message in error) == (2, True), error
    assert (tmp_path / "notes").read_text() == "mine"


def test_any_network_may_guide_and_other_patterns_need_none(cli):
    named = "--no-book", "--guide", "pretrained:gomoku"
    assert "x is to move, and wins" in cli("solve", "gomoku", "h8h7i7j6i9j10", *named).out
    assert "was not trained" in cli("solve", "gomoku", "--guide", "random").err
    solution = inarow.solve("9x9k4")
    assert Board(inarow.load_game("9x9k4")).play_all(solution.line).winner == "x"


def test_perfect_wins_a_deep_win_and_so_does_its_copy():
    entry = json.loads(DEEP_WINS.read_text().splitlines()[2])
    board, player = parse_position(GOMOKU, entry["position"]), inarow.load_player("perfect", GOMOKU)
    sides = {"x": player, "o": inarow.load_player("minimax:hard", GOMOKU, seed=0)}
    while not board.finished:
        board = board.play(sides[board.seat].act(*board.observe()).item())
        sides["x"] = copy.deepcopy(player) if board.ply == 18 else sides["x"]
    assert board.winner == "x"
