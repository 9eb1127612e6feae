"""Minimax: an exact solver, and the players built on its search."""

from inarow.agents.minimax.player_text import minimax_player
from inarow.agents.minimax.players import MinimaxPlayer, PerfectPlayer
from inarow.agents.minimax.solution import Solution, solve
from inarow.agents.minimax.solver import ILLEGAL, UNKNOWN, Solver
from inarow.agents.minimax.tree import Counts, count_positions

__all__ = [
    "ILLEGAL",
    "UNKNOWN",
    "Counts",
    "MinimaxPlayer",
    "PerfectPlayer",
    "Solution",
    "Solver",
    "count_positions",
    "minimax_player",
    "solve",
]
