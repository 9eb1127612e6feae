"""The exact solver: one alpha-beta search, its pruning, and opening books."""

from inarow.solver.solution import Solution, solve
from inarow.solver.solver import ILLEGAL, UNKNOWN, Solver

__all__ = ["ILLEGAL", "UNKNOWN", "Solution", "Solver", "solve"]
