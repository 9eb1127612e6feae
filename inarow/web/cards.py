"""A trained player's card: how strong it was measured to be, what it was given, what it found."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from inarow.agents.rule_finding.found_rules import FoundRules, Shape, holds_rules, shapes_of
from inarow.evaluation.judges.choice import judge_of
from inarow.evaluation.wording import counted, percent
from inarow.game.arrays import SEATS
from inarow.game.definition import Game
from inarow.storage.checkpoint import Checkpoint
from inarow.web.catalog import BUILT_IN, Entry
from inarow.web.naming import seat_names

#: For each pretrained player, what the benchmarks measured. `make tables` writes it.
MEASURED = Path(__file__).with_name("measured.json")

MEANINGS = {
    "symmetry": "It was given the turns and mirrors that keep the rules.",
    "rule-family": "It assumed that holding some set of cells decides a game, but not which sets.",
    "planning": "In training, it searched the rules that it had found.",
    "simulator": "It was given the rules to search with.",
    "outside-weights": "It began from weights that were trained elsewhere.",
    "imitation": "It copied an opponent's moves.",
    "minimax": "It trained against a search that looks a few moves ahead.",
    "tree-search": "It trained against a tree search.",
    "checkpoint": "It trained against another trained player.",
    "engine": "It trained against an outside engine.",
    "own-player": "It trained against a user's own code.",
    "exploiter": "An opponent that knows the rules searched for its weak lines.",
    "game-value": "The solver told that opponent what the empty board is worth.",
    "solver": "Exact answers chose where its games began, or made moves against it.",
}
ACCURACY = "How often its move keeps the best result, in {} where a move can spoil it."
REFUTED = "There is a game in which it gets less than perfect play would."
_MOST_SHAPES = 12


class Figure(NamedTuple):
    what: str
    result: str
    meaning: str = ""


@dataclass(frozen=True)
class Card:
    strength: list[Figure]
    labels: list[tuple[str, str]]  #: those of `knowledge` and `help`, with their meanings
    found: str  #: a few words on its patterns; empty for a learner that looks for none
    shapes: list[tuple[Shape, int]]  #: the commonest, each with its number of patterns


def card_of(entry: Entry) -> Card:
    checkpoint = Checkpoint.read(entry.file())
    given = *checkpoint.knowledge, *checkpoint.help
    labels = [(label, MEANINGS.get(label, "The learner's own label.")) for label in given]
    training = Figure("Training", counted(checkpoint.games, "game"))
    strength = [*(_strength(entry, checkpoint) or [Figure("Strength", "not measured")]), training]
    if not holds_rules(weights := checkpoint.weights()):
        return Card(strength, labels, "", [])
    rules = FoundRules.among(weights, checkpoint.game.shape)
    patterns = rules.patterns
    shapes, real = shapes_of(patterns, entry.game.columns), {*entry.game.patterns}
    missing, wrong = len(real - {*patterns}), len({*patterns} - real)
    found = f"It found {counted(len(patterns), 'pattern')} in {counted(len(shapes), 'shape')}"
    found += f": {missing} missing, {wrong} wrong." if missing or wrong else ", all of the game's."
    found += f" Whoever fills one {'loses' if rules.misere else 'wins'}." * bool(patterns)
    return Card(strength, labels, found, shapes.most_common(_MOST_SHAPES))


def _strength(entry: Entry, checkpoint: Checkpoint) -> list[Figure]:
    if not entry.run:
        measured = json.loads(MEASURED.read_text(encoding="utf-8")).get(entry.id, [])
        names = seat_names(entry.game)
        return [Figure(what.format_map(names), *rest) for what, *rest in measured]
    rows = [row for row in entry.run.metrics() if row["step"] == checkpoint.step]
    if entry.simulations or not rows:
        return []
    return [*_audit(rows[-1], entry.game), *_matches(rows[-1])]


def _audit(row: Mapping[str, Any], game: Game) -> Iterator[Figure]:
    """A run's own figures, as docs/training.md lists them."""
    if row.get("audit/proven"):
        yield Figure("Audit", "proven", "No opponent holds it to less than perfect play gets.")
    elif row.get("audit/refuted"):
        yield Figure("Audit", "refuted", REFUTED)
    elif "audit/proven" in row:
        yield Figure("Audit", "not finished", "The buttons below search further than the run did.")
    if "accuracy/overall" in row:
        positions = f"{row['accuracy/positions']:,.0f} positions"
        meaning = ACCURACY.format(positions)
        yield Figure(judge_of(game).accuracy_name, percent(row["accuracy/overall"]), meaning)


def _matches(row: Mapping[str, Any]) -> Iterator[Figure]:
    """Exact odds, where a run has them, take the place of its games."""
    by_opponent = {}
    for kind in "eval", "exact":
        for key in row:
            found = re.fullmatch(f"({kind}/(.+))/x/win_rate", key)
            if found and f"{found[1]}/o/win_rate" in row:
                by_opponent[found[2]] = found[1]
    for opponent, match in by_opponent.items():
        is_exact = match.startswith("exact/")
        win, tie = (
            percent(sum(row[f"{match}/{seat}/{result}_rate"] for seat in SEATS) / 2, int(is_exact))
            for result in ("win", "tie")
        )
        games = sum(row.get(f"{match}/{seat}/distinct_games", 0) for seat in SEATS)
        sampled = f"A sample, with {counted(int(games), 'different game')} in the two seats."
        meaning = "Its exact chances, over the two seats." if is_exact else sampled
        against = f"Against {BUILT_IN.get(opponent, opponent)}"
        yield Figure(against, f"wins {win}, ties {tie}", meaning)
