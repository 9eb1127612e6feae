"""The one place that decides how a game is judged."""

from typing import Any

from inarow.evaluation.judges.exact import ExactJudge
from inarow.evaluation.judges.judge import Judge
from inarow.evaluation.judges.threats import ThreatJudge
from inarow.game.definition import Game


def judge_of(game: Game, **options: Any) -> Judge:
    """The `options` are those of `Judge`. This solves nothing yet, so it is quick."""
    return (ExactJudge if game.fits_one_word else ThreatJudge)(game, **options)
