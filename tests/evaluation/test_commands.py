import csv
import json
import re
import shutil
import warnings
from dataclasses import replace
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import inarow
from inarow.evaluation.ratings.budget import Budget
from inarow.evaluation.ratings.entrants import gather
from inarow.evaluation.report import plots
from inarow.evaluation.report.curve_plots import curves_plot, matches_plot
from inarow.game.board import Board
from inarow.loading.source import BEST, LAST, checkpoint_of
from inarow.storage.checkpoint import Parent
from inarow.storage.config_loading import load_config
from inarow.storage.run import Run
from tests.evaluation.policies import Arbitrary
from tests.examples import ROOT

HOSTILE = "=1+1<script>$\\x$[red]"
FIRST_FREE = "py:first_free:act"

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("brief_determinism_test")]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Two seeds of one config and one of another, all trained too briefly to be proven."""
    folder = tmp_path_factory.mktemp("runs")
    config = {"learner": {"name": "qlearning"}, "steps": 6000, "eval": {"every": 2000, "games": 4}}
    config["eval"]["against"] = ["minimax:depth=2"]
    inarow.train(config, out=folder / "a")
    inarow.train(config, ["seed=1"], out=folder / "deeper" / HOSTILE)
    inarow.train(config, ["symmetry=true"], out=folder / "b")
    return folder


@pytest.fixture(autouse=True)
def own_player(tmp_path, monkeypatch):
    (tmp_path / "first_free.py").write_text("def act(_, masks):\n    return masks.argmax(axis=1)\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def no_pdf(monkeypatch):
    """Embedding their fonts takes as long as all the drawing."""
    monkeypatch.delitem(plots._FORMATS, "pdf")


def sheet(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_eval_reports_each_opponent_and_seat(cli):
    arguments = "eval", "perfect", "--against", "random", "--against", "perfect", "--games", "1e2"
    records = json.loads(cli(*arguments, "--json").out)
    assert [(record["opponent"], record["seat"], record["loss"]) for record in records] == [
        (opponent, seat, 0) for opponent in ("random", "perfect") for seat in "xo"
    ]
    assert records[0]["win"] > 0.9
    assert (records[2]["games"], records[2]["tie"]) == (100, 1)
    distinct = records[2]["distinct_games"]
    assert records[2]["intervals"]["loss"] == pytest.approx(
        [0, 3.8415 / (distinct + 3.8415)], abs=1e-4
    )
    assert json.loads(cli(*arguments, "--json").out) == records


def test_eval_varies_the_openings_of_deterministic_players_unless_told_otherwise(cli):
    arguments = "eval", FIRST_FREE, "--against", FIRST_FREE, "--against", "random"
    rows = json.loads(cli(*arguments, "--json").out)
    assert [row["opening_moves"] for row in rows] == [2, 2, 0, 0]
    assert rows[0]["distinct_games"] == 72
    assert 0 < rows[0]["win"] == rows[1]["loss"] < 1
    assert "one distinct game has no interval" in cli(*arguments, "--opening-moves", 0).out


def test_so_does_a_run():
    config = {"learner": {"name": "qlearning"}, "steps": 1}
    row = inarow.train(config | {"eval": {"against": [FIRST_FREE]}}, out="run").last
    assert row[f"eval/{FIRST_FREE}/x/distinct_games"] == 72
    assert {panel.opening_moves for panel in inarow.compare("run", openings=1).match_curves} == {2}


@pytest.mark.parametrize("stop", [KeyboardInterrupt, ConnectionError])
def test_a_stop_keeps_the_finished_games_and_their_results(stop):
    def fails_in_a_large_batch(_grids, masks):
        if len(masks) > 10:
            raise stop
        return masks.argmax(axis=1)

    with pytest.raises(stop) as stopped:
        inarow.evaluate("random", against=["random", fails_in_a_large_batch], save_games="g.sgf")
    matches, games = stopped.value.results, inarow.read_games("g.sgf", "3x3")
    assert [match.games for match in matches] == [200, 200, 26, 26]
    assert matches[:2] == inarow.evaluate("random", against="random")
    winners = [Board(inarow.load_game("3x3")).play_all(line).winner for line in games[400:]]
    assert (len(winners), winners[26:].count("o") / 26) == (52, matches[3].win)


def test_eval_notes_other_rules_and_refuses_another_size(cli, runs):
    other_rules = cli("eval", runs / "a", "--game", "3x3+misere", "--games", 5, "--json")
    assert len(json.loads(other_rules.out)) == 10
    assert "was trained on 3x3" in other_rules.err
    other_size = cli("eval", runs / "a", "--game", "4x4")
    assert other_size.status == 2
    assert "cannot play on a 4x4 board" in other_size.err


@pytest.mark.parametrize("command", ["eval", "audit", "compare"])
def test_a_truncated_checkpoint_gets_a_clear_error(cli, runs, tmp_path, command):
    (tmp_path / "cut.safetensors").write_bytes(Run(runs / "a").best.read_bytes()[:-9])
    outcome = cli(command, "cut.safetensors")
    assert (outcome.status, outcome.out) == (2, "")
    assert "damaged" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("eval human", "inarow play"),
        ("eval random --games 1e12", "number of games"),
        ("eval random --all", "not a run folder"),
        ("eval random --out somewhere", "--all"),
        ("audit random --sample 0", "sample"),
        ("audit random --tolerance nan", "tolerance"),
        ("audit random --start xxx/oo./...", "game is over"),
        ("audit random --positions nowhere.txt", "Cannot read nowhere.txt"),
        ("compare random --openings 1e9", "openings"),
        ("compare randm", "Did you mean 'random'"),
        ("compare .", "not a run"),
    ],
)
def test_mistakes_get_a_message(cli, arguments, cause):
    outcome = cli(*arguments.split())
    assert outcome.status == 2
    assert cause in outcome.err


@pytest.mark.parametrize("game", ["3x3", "3x3+misere", "3x4k3", "4x4+gravity"])
def test_every_printed_line_replays_in_the_environment(cli, game):
    report = json.loads(cli("audit", FIRST_FREE, "--game", game, "--sample", 99, "--json").out)
    refuted = [seat for seat in "xo" if report[seat]["verdict"] == "refuted"]
    assert refuted
    for seat in refuted:
        line, first = report[seat]["line"], "xo".index(seat)
        env = gym.make("inarow/Board-v1", game=game, opponent=Scripted(line), seat=seat)
        observation, _ = env.reset(seed=0)
        for action in line[first::2]:
            assert observation["action_mask"].argmax() == action
            observation, reward, finished, _, _ = env.step(action)
        assert finished
        assert reward == {"tie": 0, "loss": -1}[report[seat]["result"]]


class Scripted:
    deterministic = True

    def __init__(self, line):
        self.line = line

    def act(self, observations, masks, rng=None):
        return np.array(self.line)[observations.sum(axis=(1, 2, 3))]


def test_audit_draws_the_line_with_its_mistake(cli):
    printed = cli("audit", FIRST_FREE, "--count").out
    assert "As o: refuted. It loses a game of 5 moves." in printed
    assert re.search(r"2\. a1 mistake", printed)
    assert "<*>" in printed
    assert "End positions short of the value: 53." in printed


def test_audit_starts_from_a_position(cli):
    report = json.loads(cli("audit", FIRST_FREE, "--start", "x../.../...", "--json").out)
    assert (report["start"], report["o"]["line"]) == ("x../.../...", [1, 4, 2, 8])
    assert report["o"]["mistakes"][0]["right_moves"] == [4]
    assert "from x../.../..." in cli("audit", FIRST_FREE, "--start", "x../.../...").out


def test_a_run_and_an_audit_measure_the_same_accuracy(tmp_path):
    config = {"game": "3x4k3", "learner": {"name": "qlearning"}, "steps": 500}
    inarow.train(config, ["eval.games=1", "eval.audit_positions=100"], out=tmp_path / "run")
    run = Run(tmp_path / "run")
    audited = inarow.audit(run.last, budget=100).accuracy_report
    assert not audited.exhaustive
    assert audited.metrics().items() <= run.metrics()[-1].items()


def test_a_player_may_answer_by_column(cli):
    arguments = FIRST_FREE, "--game", "3x3+gravity", "--actions", "columns", "--json"
    assert json.loads(cli("audit", *arguments).out)["o"]["line"][1] in (3, 6)
    played = json.loads(cli("eval", *arguments, "--against", FIRST_FREE, "--opening-moves", 1).out)
    assert played[0]["distinct_games"] == 3


def test_compare_groups_seeds_and_keeps_names_as_text(cli, runs, tmp_path):
    shutil.copy(Run(runs / "a").best, HOSTILE)
    outcome = cli("compare", runs, runs / "a", HOSTILE, "random", "--out", "out", "--openings", 20)
    assert outcome.status == 0
    assert "[red]" in outcome.out

    players = {row["name"]: row for row in sheet(tmp_path / "out" / "players.csv")}
    assert list(players) == [
        "a",
        f"'{HOSTILE} #1",
        "b",
        f"'{HOSTILE} #2",
        *("perfect", "minimax:hard", "minimax:medium", "minimax:easy", "random"),
    ]
    assert [row["knowledge"] for row in players.values()][:3] == ["none", "none", "symmetry"]
    assert float(players["perfect"]["elo"]) > 200 > float(players["random"]["elo"]) == 0
    assert [row["seeds"] for row in sheet(tmp_path / "out" / "configs.csv")] == ["2", "1"]
    pairings = sheet(tmp_path / "out" / "pairings.csv")
    assert len(pairings) == 9 * 8
    assert {int(row["win"]) + int(row["tie"]) + int(row["loss"]) for row in pairings} == {20}

    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "<script" not in page
    assert "=1+1&lt;script&gt;" in page
    assert [source[:5] for source in re.findall(r'(?:src|href)="(.*?)"', page)] == ["data:"] * 5
    assert (
        len(re.findall(", as [xo]</h3>", page))
        == sum(row[f"{seat}_line"] != "" for row in players.values() for seat in "xo")
        > 0
    )
    assert (tmp_path / "out" / "curves.pdf").read_bytes().startswith(b"%PDF")

    run = Run(runs / "a")
    first = players["a"]
    assert (first["help"], first["accuracy_unsolved"]) == ("none", "0")
    assert f"{int(first['step']):,}" in outcome.out
    assert f">{int(first['step']):,}<" in page
    logged = [row for row in sheet(tmp_path / "out" / "metrics.csv") if row["run"] == str(run.path)]
    assert {(int(row["step"]), row["metric"]): float(row["value"]) for row in logged} == {
        (row["step"], metric): value
        for row in run.metrics()
        for metric, value in row.items()
        if metric not in ("step", "games", "seconds")
    }


def test_compare_rates_each_config_and_draws_its_matches_beside_the_opponents_own(runs):
    compared = inarow.compare(runs, openings=10)
    two_seeds, one_seed = compared.groups
    ratings = [player.elo for player in compared.players[:2]]
    intervals = [player.elo_interval for player in compared.players[:2]]
    assert (two_seeds.elo_by_seed, two_seeds.elo) == (ratings, pytest.approx(np.mean(ratings)))
    assert two_seeds.elo_interval is one_seed.elo_interval is None
    assert all(low < elo < high for (low, high), elo in zip(intervals, ratings, strict=True))

    run = Run(runs / "b")
    entered = compared.players[2]
    assert (entered.source, entered.training.picked_by_solver) == (str(run.last), False)
    assert entered.audit.step == run.metrics()[-1]["step"]

    _, as_o = inarow.evaluate("minimax:depth=2", against="minimax:depth=2")
    assert len(compared.match_curves) == 6
    losses = compared.match_curves[-1]
    assert (losses.seat, losses.result, losses.level) == ("o", "loss", as_o.loss)
    logged = [row["eval/minimax:depth=2/o/loss_rate"] for row in run.metrics() if row["step"]]
    assert losses.curves[1].mean == logged


@pytest.mark.usefixtures("no_pdf")
def test_a_run_enters_with_its_last_checkpoint_unless_the_best_is_asked_for(cli, runs):
    def entered(*flags):
        players = runs / "a", f"sample:1:{runs / 'a'}"
        shown = cli("compare", *players, "--openings", 1, "--budget", 1, "--json", *flags)
        return [one["training"]["picked_by_solver"] for one in json.loads(shown.out)["players"][:2]]

    assert (entered(), entered("--best")) == ([False, False], [True, True])


@pytest.mark.parametrize(
    ("folders", "names", "config"),
    [
        (["baseline", "mine"], ["baseline", "mine"], "baseline, mine"),
        (["mine/seed0", "mine/seed1"], ["mine, seed 0", "mine, seed 1"], "mine"),
        (["3x3-qlearning-seed0", "k=1/seed1"], [f"qlearning, seed {n}" for n in "01"], "qlearning"),
        (["3x3-a-seed0", "lr=0.1"], ["3x3-a-seed0", "lr=0.1"], "3x3-a-seed0, lr=0.1"),
        (["b", "random"], ["b", "random/"], "b, random"),
    ],
)
def test_runs_keep_the_names_that_they_were_given(runs, folders, names, config):
    for run, folder in zip([runs / "a", runs / "deeper" / HOSTILE], folders, strict=True):
        shutil.copytree(run, f"all/{folder}")
    entrants = gather(["all"], LAST)
    assert [(one.name, one.config) for one in entrants] == [(name, config) for name in names]


@pytest.mark.parametrize("missing", ["game", "learner", "seed"])
def test_a_run_keeps_its_name_if_its_config_lacks_a_key(runs, tmp_path, missing):
    run = Run(shutil.copytree(runs / "a", tmp_path / "mine"))
    run.write_config({key: value for key, value in run.config.items() if key != missing})
    assert [one.name for one in gather(["mine"], LAST)] == ["mine"]


def test_the_name_that_train_gives_to_a_run_of_own_patterns_is_not_the_users():
    brief = {"steps": 1, "eval.audit_positions": 0, "eval.against": []}
    run = inarow.train("3x3-qlearning", brief | {"game": ROOT / "examples/torus.yaml"}).path
    assert [one.name for one in gather([run], LAST)] == ["qlearning, seed 0"]


def test_a_run_that_is_named_in_a_mapping_keeps_its_curves(runs):
    compared = inarow.compare({"mine": runs / "a", "theirs": runs / "b"}, openings=1, budget=1)
    assert [player.name for player in compared.players[:2]] == ["mine", "theirs"]
    assert {curve.config for curve in compared.curves} == {"mine", "theirs"}


@pytest.mark.filterwarnings("ignore::inarow.Notice")
@pytest.mark.usefixtures("no_pdf")
def test_what_a_run_logged_on_another_game_is_no_result_on_this_one(runs, tmp_path):
    assert "proof/first/step" in inarow.train("3x3-qlearning", ["game=3x3k2"], out="other").last
    compared = inarow.compare([runs / "a", "other"], out="out", openings=1, budget=1)
    assert {curve.config for curve in compared.curves} == {"a"}
    assert [(group.config, group.first_proof) for group in compared.groups][1] == ("other", None)
    assert {row["config"] for row in sheet(tmp_path / "out/metrics.csv")} == {"a"}


def test_an_opponent_named_in_a_runs_files_is_not_imported(runs, tmp_path):
    shutil.copytree(runs / "a", "copy")
    metrics = tmp_path / "copy" / "metrics.jsonl"
    metrics.write_text(metrics.read_text().replace("minimax:depth=2", FIRST_FREE))
    panels = inarow.compare("copy", openings=1).match_curves
    assert {(panel.opponent, panel.level) for panel in panels} == {(FIRST_FREE, None)}


def test_a_trained_players_labels_go_with_its_results(cli):
    saved = checkpoint_of("pretrained:3x3")
    said = f"Knowledge: {', '.join(saved.knowledge) or 'none'}. Help: {', '.join(saved.help)}."
    match = "pretrained:3x3", "--against", "pretrained:3x3", "--against", "random", "--games", 2
    assert cli("eval", *match).out.count(said) == 2
    assert said in cli("audit", "pretrained:3x3").out
    itself, _, random, _ = json.loads(cli("eval", *match, "--json").out)
    audited = json.loads(cli("audit", "pretrained:3x3", "--json").out)
    assert itself["help"] == itself["opponent_help"] == audited["help"] == list(saved.help) != []
    assert (random["step"], random["opponent_help"]) == (saved.step, None)


def test_a_run_names_its_parent_and_its_curriculum(cli):
    config = {"learner": {"name": "qlearning"}, "steps": 500}
    config |= {"opponents": {"self": 1, "minimax:easy": [0, 3]}, "eval": {"games": 1}}
    child = inarow.train(config, out="child")
    saved = checkpoint_of("child")
    replace(saved, parent=Parent("runs/old", "3x3", "qlearning", 4000, 500)).write(saved.weights())
    said = "from runs/old (step 4,000 on 3x3)"
    assert f"Help: minimax. Started {said}" in cli("audit", "child").out
    compared = inarow.compare(child, openings=1, last=False)
    assert f"child started {said}" in repr(compared)
    training = compared.players[0].training
    assert training.opponents_in_words() == "self 100% to 25%, minimax:easy 0% to 75%"


def test_a_run_of_an_earlier_release_is_a_seed_of_the_same_config(tmp_path):
    shutil.copytree(ROOT / "tests" / "data" / "format-1" / "qlearning", "old")
    shutil.copytree("old", "new")
    Run(tmp_path / "new").write_config(
        load_config(Run(tmp_path / "old").config, ["seed=9"]).plain()
    )
    assert [entrant.config for entrant in gather(["old", "new"], BEST)] == ["old, new"] * 2


def test_functions_and_training_results_are_players_and_results_print_briefly(tmp_path):
    def first_free(_grids, masks):
        return masks.argmax(axis=1)

    config = {"learner": {"name": "qlearning"}, "steps": 500, "eval": {"games": 1}}
    trained = inarow.train(config, out=tmp_path / "<run>")
    matches = inarow.evaluate(first_free, against=[trained, first_free], games=3)
    assert isinstance(matches, list)
    assert [match.opponent for match in matches[::2]] == [str(trained.checkpoint), "first_free"]
    audited = inarow.audit(trained)
    assert audited.accuracy == trained.best["accuracy/overall"]
    compared = inarow.compare([trained, first_free], openings=2)
    assert [player.name for player in compared.players[:2]] == ["<run>", "first_free"]

    for result, rows in (matches, 4), (matches[0], 1), (audited, 2), (compared, 7):
        assert rows < len(repr(result).splitlines()) <= rows + 4
        assert result._repr_html_().count("<tr>") == rows + 1
    assert "&lt;run&gt;" in matches._repr_html_()


@pytest.mark.usefixtures("no_pdf")
def test_eval_all_compares_the_checkpoints_of_a_run(cli, runs):
    run = Run(runs / "a")
    compared = json.loads(
        cli("eval", run.path, "--all", "--games", 10, "--out", "all", "--json").out
    )
    entered = [player for player in compared["players"] if player["training"]]
    assert [player["source"] for player in entered] == list(map(str, run.checkpoints()))
    logged = {row["step"]: row["accuracy/overall"] for row in run.metrics()}
    assert len(entered) >= 3
    for player in entered:
        assert player["audit"]["accuracy"] == logged[player["training"]["step"]]


def test_compare_takes_named_objects_and_repeats_with_its_seed():
    first, again = (inarow.compare({"mine": Arbitrary()}, "3x3", openings=9) for _ in range(2))
    assert first == again
    assert (first.players[0].name, first.players[0].audit.o.verdict) == ("mine", "refuted")


def test_an_empty_name_is_not_the_working_folder(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    inarow.train("3x3-qlearning", ["steps=1", "eval.audit_positions=0", "eval.against=[]"])
    assert "is not a player" in cli("compare", "").err


@pytest.mark.usefixtures("no_pdf")
def test_a_report_marks_only_what_was_measured(tmp_path):
    overrides = {"game": ROOT / "examples/torus.yaml", "eval.accuracy_positions": 100}
    rows = Run(inarow.train("auto", overrides, out="run").path).metrics()[1:]
    comparison = inarow.compare(["run"], out="report", openings=2)
    steps = [row["step"] for row in rows]
    assert len(steps) > 1
    for axes in curves_plot(comparison).axes[::2] + matches_plot(comparison).axes:
        marked = [line for line in axes.lines if line.get_marker() != "None"]
        assert [(line.get_xdata().tolist(), line.get_markevery()) for line in marked] == [
            (steps, None)
        ]
    written = [row for row in sheet(tmp_path / "report/curves.csv") if row["clock"] == "step"]
    assert {float(row["at"]) for row in written} == {*steps}
    assert comparison.groups[0].first_proof.at_most
    page = (tmp_path / "report/report.html").read_text(encoding="utf-8")
    assert f"≤ {steps[-1]:,}" in page
    assert re.search(r'>perfect</td>((?!<tr>).)*">solver</td>', page, re.DOTALL)  # not "unknown"


@pytest.mark.usefixtures("no_pdf")
def test_a_panel_with_no_curve_is_left_out(tmp_path):
    inarow.train("3x3-qlearning", ["steps=1"], out="run")
    inarow.compare(["run"], out="report", openings=2)
    assert "Learning curves" not in (tmp_path / "report/report.html").read_text(encoding="utf-8")


def test_runs_are_held_to_equal_steps_or_seconds_and_so_are_their_curves(runs):
    logged = Run(runs / "a").metrics()
    row = next(row for row in logged if row["step"] >= 2000)
    for at, wanted in (
        (f"steps={row['step']}", row),
        (f"steps={row['step'] - 1}", logged[logged.index(row) - 1]),
        (f"seconds={row['seconds']}", row),
    ):
        players = [runs / "a", f"sample:1:{runs / 'a'}"]
        with warnings.catch_warnings(action="ignore", category=inarow.Notice):
            compared = inarow.compare(players, at=at, openings=1)
        assert [player.audit.step for player in compared.players[:2]] == [wanted["step"]] * 2
        ends = [curve.at[-1] for curve in compared.curves if curve.clock == "step"]
        assert max(ends, default=0) == wanted["step"]


def test_a_budget_never_enters_the_file_that_measures_picked(runs, tmp_path):
    run = Run(shutil.copytree(runs / "a", tmp_path / "copy"))
    (first, *_), best = run.checkpoints(), checkpoint_of(run.path).step
    first.write_bytes(b"damaged")
    assert Budget("steps", best).checkpoint_of(run) in (run.checkpoint_at(best), run.last)
    for file in run.checkpoints():
        file.unlink()
    shutil.copy(Run(runs / "a").checkpoints()[0], run.best)
    with pytest.raises(inarow.InputError, match="no checkpoint within"):
        Budget("steps", 10).checkpoint_of(run)


@pytest.mark.usefixtures("no_pdf")
def test_a_run_that_falls_well_short_of_the_budget_gets_a_notice(runs, cli):
    done = cli("compare", runs / "a", "--at", "steps=1e6", "--openings", 1)
    assert re.search(r"enters with only [\d,]+ of 1,000,000 steps: it ended", done.err)
    for shown in done.out, Path("runs/report/report.html").read_text(encoding="utf-8"):
        assert "its last checkpoint within 1,000,000 steps" in shown


def test_a_run_with_no_checkpoint_within_the_budget_is_refused(tmp_path):
    run = inarow.train("3x3-qlearning", ["steps=5000", "eval.keep_checkpoints=0"])
    with pytest.raises(inarow.InputError, match="no checkpoint within 10 steps"):
        inarow.compare(run, at="steps=10")


@pytest.mark.parametrize(
    ("players", "openings", "opening"),
    [
        (["pretrained:3x3", FIRST_FREE], 72, "pretrained:3x3 won, "),
        (["pretrained:3x3", "perfect"], 72, "There is no clear winner: "),
        (["pretrained:3x3"], 72, "There is no clear winner: "),
        ([FIRST_FREE, "pretrained:3x3"], 5, "pretrained:3x3 leads, "),
    ],
)
@pytest.mark.usefixtures("no_pdf")
def test_the_report_opens_with_who_won(players, openings, opening, tmp_path):
    compared = inarow.compare(players, out="report", openings=openings)
    lead, elo = compared.lead, {player.name: player.elo for player in compared.players}
    assert {lead.first, lead.second} == set([*players, "perfect"][:2])
    assert lead.elo == pytest.approx(elo[lead.first] - elo[lead.second])
    assert lead.in_words.startswith(opening)
    assert "pretrained:3x3: Knowledge: none. Help: exploiter" in lead.labels[0]
    page = (tmp_path / "report/report.html").read_text(encoding="utf-8")
    assert re.search(f"</h1>\\s*<p[^>]*>{opening}", page)


@pytest.mark.usefixtures("no_pdf")
def test_seeds_contend_as_one_config_and_the_tables_are_written_as_latex(runs, tmp_path):
    compared = inarow.compare(runs, out="report", openings=10)
    assert {compared.lead.first, compared.lead.second} == {one.config for one in compared.groups}
    assert "fewer than 3 seeds" in compared.lead.in_words
    for name, table in ("players", compared.table()), ("configs", compared.config_table()):
        lines = (tmp_path / f"report/{name}.tex").read_text(encoding="utf-8").splitlines()
        rows = [line.split(" & ") for line in lines if line.endswith(r"\\")]
        assert [*map(len, rows)] == [len(table.header)] * (1 + len(table.rows))
        escaped = r"=1+1$<$script$>$\$\textbackslash{}x\${[}red]"
        assert any(escaped in row[0] for row in rows)


def test_on_a_large_board_a_runs_checkpoints_meet_the_slow_minimax_only_if_asked(monkeypatch):
    monkeypatch.setattr("inarow.evaluation.judges.threats._MOST_POSITIONS", 10)
    settings = [
        "game=9x9k4",
        "steps=1",
        "parallel_games=2",
        "eval.against=[]",
    ]
    run = inarow.train("3x3-dqn", settings)
    for more in [], ["minimax:hard"]:
        compared = inarow.compare([run, *more], all_checkpoints=True, openings=1)
        names = [player.name for player in compared.players[2:]]
        assert names == [*more, "minimax:medium", "minimax:easy", "random"]


def test_on_a_large_board_no_games_are_played_to_audit_the_built_in_players(monkeypatch):
    attacked = []
    spy = "inarow.evaluation.judges.threats.lost_game"
    monkeypatch.setattr(spy, lambda _, player, *__: attacked.append(player))
    monkeypatch.setattr("inarow.evaluation.judges.threats._MOST_POSITIONS", 10)
    compared = inarow.compare(FIRST_FREE, "9x9k4", openings=1)
    assert (len(attacked), len(set(attacked)), len(compared.players)) == (2, 1, 5)
