"""Proves wins on a board of any size, and gives the strategy. Not for misere or gravity."""
