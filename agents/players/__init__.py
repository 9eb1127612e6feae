"""The players: what they all offer, and those that need no training."""
