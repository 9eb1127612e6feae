"""The games: rules, boards, notation, the Player protocol and the environments."""

# Under a second name, this code would escape the import rules and spoil Numba's cache.
if __name__ != "inarow.envs":
    raise ImportError(f"Import this package as 'inarow.envs', not as {__name__!r}.")
