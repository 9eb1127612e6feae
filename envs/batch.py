"""The first name of `inarow.batch`, which keeps working."""

from inarow.game.batch import *  # noqa: F403
from inarow.game.batch import legal_bitboards as legal_words  # noqa: F401
