"""Games, positions and boards as people type and read them."""
