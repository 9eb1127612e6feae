"""The players: random, human, minimax, and those that learn."""

# Under a second name, this code would escape the import rules and spoil Numba's cache.
if __name__ != "inarow.agents":
    raise ImportError(f"Import this package as 'inarow.agents', not as {__name__!r}.")
