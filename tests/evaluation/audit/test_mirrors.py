from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inarow.agents.players.protocol import ScoringPlayer
from inarow.evaluation.audit.lines import LineSearch
from inarow.evaluation.audit.merging import safe_symmetries
from inarow.evaluation.judges.choice import judge_of
from inarow.game.arrays import SEATS, TIE
from inarow.game.board import Board
from inarow.game.encoding import positions_of
from inarow.game.symmetry import canonical_forms, keeps_patterns
from inarow.game.text.notation import parse_game
from inarow.game.tree.automorphisms import automorphisms
from inarow.game.tree.equivalence import Equivalence
from inarow.solver.solver import Solver
from tests.learners.games import scrambled

GAME = parse_game("3x3")


class Symmetric(ScoringPlayer):
    """Scores a move by its value and by where it leads, mirror images aside; then `rounding`."""

    score_kind = "score"

    def __init__(self, game, seed=0, skill=9, rounding=1e-6, says=True):
        self.game, self.solver = game, Solver(game, table_mb=1)
        self.seed, self.skill, self.rounding, self.says = seed, skill, rounding, says

    @property
    def equivalence(self):
        return Equivalence(self.game.symmetries) if self.says else None

    def scores(self, observations, masks):
        positions, cells = positions_of(observations), np.arange(self.game.cells)
        children = positions[:, None] | (1 << cells)[:, None] * [1, 0]
        forms = canonical_forms(self.game.symmetries, children.reshape(-1, 2))[0]
        keys = (forms * [12.99, 78.23]).sum(axis=1)  # a matrix product's rounding varies by batch
        taste = np.sin(keys.reshape(masks.shape) + self.seed) * 43758.5453 % 1
        noise = self.rounding * np.sin(positions[:, :1] + 7 * cells)
        return (self.skill * self.solver.move_values(positions) + taste + noise).astype(np.float32)


@given(
    st.sampled_from(["3x3", "3x3+misere", "3x4k3", "3x4k3+gravity"]),
    st.integers(0, 99),
    st.sampled_from([0.3, 0.7, 0.9, 9]),
    st.sampled_from(SEATS),
)
def test_merging_changes_no_finding(text, seed, skill, seat):
    game = parse_game(text)
    merged, plain = (
        judge_of(game).audit_seat(Symmetric(game, seed, skill, says=says), seat, count=True)
        for says in (True, False)
    )
    for field in "verdict", "guaranteed", "shortest", "failures", "line":
        assert getattr(merged, field) == getattr(plain, field)


def test_a_merged_proof_is_smaller_and_says_what_it_assumes():
    merged, plain = (
        judge_of(GAME).audit_seat(Symmetric(GAME, says=says), "o", budget=10**6)
        for says in (True, False)
    )
    assert (merged.verdict, plain.verdict) == ("proven", "proven")
    assert merged.positions < 0.7 * plain.positions
    assert "deterministic and symmetric" in merged.reason
    assert "symmetric" not in plain.reason


@pytest.mark.parametrize("seed", range(6))
def test_each_line_of_a_merged_walk_is_mirrored_into_one_that_is_played(seed):
    player = Symmetric(GAME, seed, skill=0.1)
    search = LineSearch(Board(GAME), player, "o", 1e-4, 10**6, None)
    found = search.prove(TIE)
    assert found.failures
    for line in found.lines:
        board = Board(GAME)
        for action in search.real_line(replace(found, lines=line[None])):
            assert board.seat == "x" or player.act(*board.observe()) == action
            board = board.play(action)
        assert board.winner == "x"


def test_mirror_images_merge_only_where_that_is_sound():
    assert len(safe_symmetries(GAME, Symmetric(GAME), 1e-4)) == 8
    assert len(safe_symmetries(parse_game("3x3+gravity"), Symmetric(GAME, skill=0), 1e-4)) == 2
    assert safe_symmetries(GAME, Symmetric(GAME, rounding=0), 0) is None
    assert safe_symmetries(GAME, Symmetric(GAME, rounding=1e-4), 1e-4) is None
    assert safe_symmetries(GAME, Symmetric(GAME, says=False), 1e-4) is None


def test_a_symmetry_that_is_not_the_grids_merges_only_if_the_game_has_it():
    class Relabelling(Symmetric):
        equivalence = Equivalence(automorphisms((3, 3), scrambled("3x3").patterns))

        def scores(self, observations, masks):
            return self.solver.move_values(positions_of(observations)).astype(np.float32)

    game = scrambled("3x3")
    assert len(game.symmetries) == 1
    assert len(safe_symmetries(game, Relabelling(game), 1e-4)) == 8
    assert safe_symmetries(GAME, Relabelling(GAME), 1e-4) is None
    assert judge_of(game).audit_seat(Relabelling(game), "o").verdict == "proven"


def test_automorphisms_are_all_that_trying_every_order_finds_unless_they_are_too_many():
    for patterns in [((0, 1), (1, 2, 3), (3, 4), (4, 5)), ((0, 1, 2), (0, 3), (1, 4), (2, 5))]:
        every = [[*moved] for moved in permutations(range(6)) if keeps_patterns(moved, patterns)]
        assert automorphisms((2, 3), patterns).tolist() == every
    assert len(every) == 6
    assert len(automorphisms((8, 8), ())) == 8


def test_the_identity_comes_first_in_whatever_order_a_player_lists_its_symmetries():
    class Reversed(Symmetric):
        equivalence = Equivalence(GAME.symmetries[::-1])

    assert safe_symmetries(GAME, Reversed(GAME), 1e-4)[0].tolist() == [*range(9)]
