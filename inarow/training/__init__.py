"""The training loop, its opponents, and sweeps of many runs."""
