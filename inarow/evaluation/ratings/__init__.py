"""Many players side by side: a round robin, Elo ratings and learning curves."""
