import pytest

import inarow
from inarow.storage.run import Run
from inarow.web.cards import card_of
from inarow.web.catalog import Catalog

pytestmark = pytest.mark.slow


def test_a_card_prefers_exact_odds_to_games_and_says_that_misere_patterns_lose(tmp_path):
    inarow.train("auto", ["game=3x3+misere"], out=tmp_path / "mine")
    card = card_of(Catalog(tmp_path).entry("run:mine/last"))
    row = Run(tmp_path / "mine").metrics()[-1]
    wins = (row["exact/random/x/win_rate"] + row["exact/random/o/win_rate"]) / 2
    (random,) = (figure for figure in card.strength if figure.what == "Against Random")
    assert random.result.startswith(f"wins {wins:.1%}")
    assert "exact" in random.meaning
    assert card.found.endswith("Whoever fills one loses.")
