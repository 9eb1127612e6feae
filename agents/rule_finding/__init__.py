"""Working out a game's rules from finished games."""
