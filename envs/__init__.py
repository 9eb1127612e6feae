"""What a trainer meets: the Gymnasium, vector and PettingZoo environments, and their pictures."""

# Under a second name, this code would escape the import rules and spoil Numba's cache.
if __name__ != "inarow.envs":
    raise ImportError(f"Import this package as 'inarow.envs', not as {__name__!r}.")
