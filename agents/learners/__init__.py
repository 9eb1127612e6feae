"""Learners that are never told the rules. They see grids, masks, moves and results."""
