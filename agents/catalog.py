"""Finds learners by name. Each is imported only when asked for, as the neural ones load torch."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from inarow.agents.learners.base import Learner, LearnerSettings
from inarow.agents.named_arrays import Arrays
from inarow.errors import InputError, suggestion
from inarow.game.definition import Game
from inarow.inputs import plugins

LEARNERS = {
    "montecarlo": ("montecarlo", "MonteCarlo"),
    "qlearning": ("qlearning", "QLearning"),
    "dqn": ("dqn", "Dqn"),
    "planner": ("planner.learner", "Planner"),
    "prover": ("prover.learner", "Prover"),
    "ppo": ("ppo", "Ppo"),
    "alphazero": ("alphazero", "AlphaZero"),
    "gumbel": ("gumbel.learner", "Gumbel"),
}


def learner_class(name: str) -> type[Learner[Any]]:
    if name in LEARNERS:
        module, attribute = LEARNERS[name]
        return getattr(import_module(f"inarow.agents.learners.{module}"), attribute)
    if not name.startswith(plugins.PREFIX):
        raise InputError(
            f"Unknown learner {name!r} in 'learner.name'. {suggestion(name, LEARNERS)}"
        )
    found = plugins.import_named(name)
    if not (isinstance(found, type) and issubclass(found, Learner)):
        raise InputError(f"{name} is not a subclass of inarow.Learner.")
    if missing := sorted(found.__abstractmethods__):
        raise InputError(f"{name} must define {', '.join(missing)}.")
    return found


def learner_settings(section: Any) -> LearnerSettings:
    """Check a config's `learner` section against the settings of the learner that it names."""
    if not (isinstance(section, Mapping) and isinstance(section.get("name"), str)):
        raise InputError(f"The key 'learner.name' must be one of {', '.join(LEARNERS)}.")
    return learner_class(section["name"]).settings_class.parse(section, "learner")


def build_learner(game: Game, settings: LearnerSettings, seed: int) -> Learner[Any]:
    """A new learner. It gets the game only if it declares that it uses a simulator."""
    chosen: Any = learner_class(settings.name)
    learner = chosen(game if "simulator" in chosen.knowledge else game.shape, settings, seed)
    if not learner.finds_rules:
        return learner
    from inarow.agents.learners.rule_finding import RuleFindingLearner

    return RuleFindingLearner(learner)


def frozen_learner(game: Game, section: Mapping[str, Any], weights: Arrays) -> Learner[Any] | None:
    """A stand-in that needs no torch, if there is one for a learner with these weights.

    On a small board an audit needs more of a network than its scores.
    """
    if section["name"] != "gumbel" or game.fits_one_word:
        return None
    from inarow.agents.learners.gumbel.frozen import FrozenGumbel, can_be_frozen
    from inarow.agents.learners.gumbel.settings import GumbelSettings
    from inarow.agents.learners.rule_finding import RuleFindingLearner

    if not can_be_frozen(settings := GumbelSettings.parse(section, "learner"), weights):
        return None
    return RuleFindingLearner(FrozenGumbel(game.shape, settings, seed=0))
