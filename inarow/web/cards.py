"""A trained player's card: how strong it was measured to be, what it was given, what it found."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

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
_MOST_SHAPES = 12


@dataclass(frozen=True)
class Card:
    strength: list[tuple[str, str]]  #: what was measured, and the result
    labels: list[tuple[str, str]]  #: those of `knowledge` and `help`, with their meanings
    found: str  #: a few words on its patterns; empty for a learner that looks for none
    shapes: list[tuple[Shape, int]]  #: the commonest, each with its number of patterns


def card_of(entry: Entry) -> Card:
    checkpoint = Checkpoint.read(entry.file())
    given = *checkpoint.knowledge, *checkpoint.help
    labels = [(label, MEANINGS.get(label, "The learner's own label.")) for label in given]
    strength = [*_strength(entry, checkpoint), ("Training", counted(checkpoint.games, "game"))]
    if not holds_rules(weights := checkpoint.weights()):
        return Card(strength, labels, "", [])
    patterns = FoundRules.among(weights, checkpoint.game.shape).patterns
    shapes, real = shapes_of(patterns, entry.game.columns), {*entry.game.patterns}
    missing, wrong = len(real - {*patterns}), len({*patterns} - real)
    found = f"It found {counted(len(patterns), 'pattern')} in {counted(len(shapes), 'shape')}"
    found += f": {missing} missing, {wrong} wrong." if missing or wrong else ", all of the game's."
    return Card(strength, labels, found, shapes.most_common(_MOST_SHAPES))


def _strength(entry: Entry, checkpoint: Checkpoint) -> list[tuple[str, str]]:
    if not entry.run:
        measured = json.loads(MEASURED.read_text(encoding="utf-8")).get(entry.id)
        measured = measured or {"Strength": "not measured"}
        return [(what.format_map(seat_names(entry.game)), got) for what, got in measured.items()]
    rows = [row for row in entry.run.metrics() if row["step"] == checkpoint.step]
    if entry.simulations or not rows:
        return [("Strength", "not measured")]
    return [*_evaluation(rows[-1], entry.game)]


def _evaluation(row: Mapping[str, Any], game: Game) -> Iterator[tuple[str, str]]:
    """A run's own figures, as docs/training.md lists them."""
    if "audit/proven" in row:
        refuted = "refuted: it can be made to fail" if row.get("audit/refuted") else "unknown"
        yield "Audit", "proven" if row["audit/proven"] else refuted
    if "accuracy/overall" in row:
        yield judge_of(game).accuracy_name, percent(row["accuracy/overall"])
    ending = "/x/win_rate"
    for match in (key.removesuffix(ending) for key in row if key.endswith(ending)):
        kind, _, opponent = match.partition("/")
        if kind == "eval":
            win, tie = (
                percent(sum(row[f"{match}/{seat}/{result}_rate"] for seat in SEATS) / 2, 0)
                for result in ("win", "tie")
            )
            yield f"Against {BUILT_IN.get(opponent, opponent)}", f"wins {win}, ties {tie}"
