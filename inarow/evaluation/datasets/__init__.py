"""Positions to train or probe with: solved ones, or those of a player's own games."""
