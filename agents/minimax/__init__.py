"""Minimax: an exact solver, and the players built on its search."""

from inarow.agents.minimax.players import MinimaxPlayer, PerfectPlayer, minimax_player
from inarow.agents.minimax.solution import Solution, solve
from inarow.agents.minimax.solver import ILLEGAL, UNKNOWN, Solver

__all__ = [
    "ILLEGAL",
    "UNKNOWN",
    "MinimaxPlayer",
    "PerfectPlayer",
    "Solution",
    "Solver",
    "minimax_player",
    "solve",
]
