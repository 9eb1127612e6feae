import dataclasses

import numpy as np
import pytest

import inarow
from inarow.evaluation.audit import determinism, ledger
from inarow.game.board import Board
from inarow.game.text.notation import parse_game
from tests.evaluation.audit.test_samplers import OnlyActs, Sampler, arbitrary
from tests.evaluation.policies import Arbitrary, Flawless

GAME = parse_game("3x3")


class Counted:
    """Counts every position that any method is given, and fails after `most` of them."""

    def __init__(self, player, most=np.inf):
        self.deterministic, self.calls = player.deterministic, 0
        for name in "act", "scores", "probabilities":
            if hasattr(player, name):
                setattr(self, name, self._counting(getattr(player, name), most))

    def _counting(self, method, most):
        def counted(observations, *rest):
            if self.calls + len(observations) > most:
                raise ConnectionError
            self.calls += len(observations)
            return method(observations, *rest)

        return counted


PLAYERS = {
    "weak": Arbitrary,
    "flawless": lambda: Flawless(GAME),
    "sampler": lambda: Sampler(arbitrary),
    "acts": lambda: OnlyActs(arbitrary),
}


@pytest.mark.parametrize("limit", [1, 7, 300, 5000])
@pytest.mark.parametrize("kind", PLAYERS)
def test_the_limit_holds_and_a_rerun_gives_the_same(kind, limit, tmp_path):
    first, second = Counted(PLAYERS[kind]()), Counted(PLAYERS[kind]())
    found, again = (
        inarow.audit(player, GAME, max_calls=limit, answers=tmp_path / "new/answers.jsonl")
        for player in (first, second)
    )
    assert first.calls == found.calls.made == second.calls + again.calls.from_file <= limit
    if kind == "acts":  # moves that vary cannot be checked
        assert again.calls.from_file == 0
    elif kind == "weak" and limit >= 300:
        assert again.calls.from_file >= limit // 2 - ledger.SAMPLE - 9
    assert dataclasses.replace(again, calls=found.calls) == found
    assert found.accuracy_report.positions == limit // 2
    assert f"accuracy on {3191 - limit // 2:,} of 3,191 positions" in found.calls.left_out
    assert not found.proven
    if kind != "flawless" and limit >= 300:
        assert Board(GAME).play_all(found.o.line).result("o") == -1


@pytest.mark.parametrize("text", ["connect4", "9x9k5"])
def test_the_limit_holds_on_larger_boards(text):
    player = Counted(OnlyActs(lambda _, masks: masks))
    found = inarow.audit(player, text, max_calls=400, sample=10, max_nodes=1000)
    assert 0 < player.calls <= 400
    assert found.x.result == "loss"


def test_a_proof_needs_its_whole_test_of_determinism(monkeypatch):
    monkeypatch.setattr(determinism, "SINGLY", 100)
    monkeypatch.setattr(determinism, "IN_BATCHES", 900)

    def audit(limit):
        return inarow.audit(Flawless(GAME), GAME, start="x../.o./..x", sample=10, max_calls=limit)

    short = audit(1000)
    assert (short.o.verdict, short.o.exploitability) == ("unknown", None)
    assert short.calls.left_out == ["the 1,000 repeated moves of a proof"]
    assert short.calls.made < 200
    enough = audit(2400)
    assert (enough.o.verdict, enough.calls.left_out) == ("proven", [])
    assert "1,000 repeated moves" in enough.o.reason


@pytest.mark.filterwarnings("ignore::inarow.Notice")
def test_kept_answers_do_not_hide_that_a_player_varies(tmp_path):
    flawless, rng = Flawless(GAME), np.random.default_rng(0)

    def varies(observations, masks):
        return (flawless.scores(observations, masks) + rng.random(masks.shape) / 2).argmax(axis=1)

    for _ in range(2):
        found = inarow.audit(varies, GAME, answers=tmp_path / "answers")
        assert found.x.not_deterministic_at
        assert not found.proven


def stored_answers(path):
    return path.read_text().splitlines()[1:]


@pytest.mark.usefixtures("brief_determinism_test")
def test_another_player_of_the_same_name_gets_its_own_verdict(tmp_path):
    flawless, path = Flawless(GAME), tmp_path / "answers"
    assert inarow.audit(lambda *shown: flawless.act(*shown), GAME, answers=path).proven
    kept = path.read_text()
    with pytest.warns(inarow.Notice, match="no longer gives the answers"):
        found = inarow.audit(lambda _, masks: masks.argmax(axis=1), GAME, answers=path)
    assert (found.x.verdict, found.o.verdict, found.calls.from_file) == ("refuted", "refuted", 0)
    assert found.accuracy == pytest.approx(0.414, abs=5e-4)
    assert path.read_text().startswith(kept)
    again = inarow.audit(lambda _, masks: masks.argmax(axis=1), GAME, answers=path)
    assert (again.accuracy, again.calls.from_file > 3000) == (found.accuracy, True)


@pytest.mark.filterwarnings("ignore::inarow.Notice")
@pytest.mark.parametrize("order", [[False, True], [True, False]])
def test_a_change_that_the_sample_misses_makes_no_proof_and_no_line(tmp_path, monkeypatch, order):
    for name in "SINGLY", "IN_BATCHES":  # or the test of determinism would see the change
        monkeypatch.setattr(determinism, name, 0)
    flawless, after_the_centre = Flawless(GAME), Board(GAME).play(4).observe()[0]

    def act(observations, masks):
        slip = errs & (observations == after_the_centre).all(axis=(1, 2, 3))
        return np.where(slip, 1, flawless.act(observations, masks))

    for errs in order:
        found = inarow.audit(act, GAME, answers=tmp_path / "answers")
        assert found.o.verdict == ("refuted" if errs else "proven")


@pytest.mark.usefixtures("brief_determinism_test")
def test_a_proof_asks_for_every_answer_again(tmp_path):
    for _ in range(2):
        found = inarow.audit(player := Counted(Flawless(GAME)), GAME, answers=tmp_path / "answers")
        assert (found.proven, found.calls.from_file, found.calls.made) == (True, 0, player.calls)


@pytest.mark.usefixtures("brief_determinism_test")
@pytest.mark.parametrize(("tolerance", "is_a_change"), [(1e-4, False), (1e-6, True)])
def test_rounding_within_a_proofs_tolerance_is_no_change(tmp_path, recwarn, tolerance, is_a_change):
    class Rounds(Flawless):
        def scores(self, observations, masks):
            return super().scores(observations, masks) + np.float32(rounding)

    for rounding in 0, 2e-6:  # noqa: B007
        found = inarow.audit(Rounds(GAME), GAME, answers=tmp_path / "a", tolerance=tolerance)
        assert found.proven
    assert any("no longer gives" in str(one.message) for one in recwarn) == is_a_change


@pytest.mark.filterwarnings("ignore::inarow.Notice")
def test_a_change_of_actions_is_noticed_within_the_limit(tmp_path):
    class FirstOpen:
        deterministic = True

        def act(self, observations, masks, rng=None):
            return masks.argmax(axis=1)

    def audit(**options):
        return inarow.audit(Counted(FirstOpen(), 400), "4x4+gravity", max_calls=400, **options)

    audit(answers=tmp_path / "answers")
    assert audit(answers=tmp_path / "answers", actions="columns").calls.from_file == 0


def test_a_crash_or_a_higher_limit_loses_no_answer(tmp_path):
    path, whole = tmp_path / "answers.jsonl", Counted(Arbitrary())
    expected = inarow.audit(whole, GAME, max_calls=2000)
    with pytest.raises(ConnectionError):
        inarow.audit(crashed := Counted(Arbitrary(), 1010), GAME, max_calls=2000, answers=path)
    path.write_bytes(path.read_bytes()[:-9].replace(b"\n", b"\r\n"))
    resumed = inarow.audit(rest := Counted(Arbitrary()), GAME, max_calls=2000, answers=path)
    assert resumed.o == expected.o
    assert len(stored_answers(path)) == len({*stored_answers(path)})
    assert rest.calls == whole.calls - resumed.calls.from_file
    assert resumed.calls.from_file >= crashed.calls - 1 - ledger.SAMPLE - 9
    higher = inarow.audit(Counted(Arbitrary()), GAME, max_calls=3000, answers=path)
    assert higher.calls.from_file > 1000 - ledger.SAMPLE


def test_a_file_of_another_player_or_of_anything_else_is_left_alone(tmp_path):
    path = tmp_path / "answers.jsonl"
    inarow.audit("mcts:2", GAME, max_calls=10, answers=path)
    (notes := tmp_path / "notes").write_bytes(b"\xff my notes")
    for player, game, file in (
        ("mcts:3", GAME, path),
        ("mcts:2", "3x3+misere", path),
        ("mcts:2", GAME, notes),
    ):
        before = file.read_bytes()
        with pytest.raises(inarow.InputError, match="does not hold answers of"):
            inarow.audit(player, game, answers=file)
        assert file.read_bytes() == before
    with pytest.raises(inarow.InputError, match="is an input"):
        inarow.audit("mcts:2", GAME, answers=path, mistakes=path)


@pytest.mark.parametrize("limit", [0, -1, 1_000_001])
def test_a_limit_out_of_range_is_refused(limit):
    with pytest.raises(inarow.InputError, match="from 1 to 1,000,000"):
        inarow.audit("random", GAME, max_calls=limit)
