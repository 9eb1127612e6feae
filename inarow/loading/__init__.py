"""From player text to players, networks and descriptions."""
