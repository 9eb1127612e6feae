"""The games: their rules, boards and notation, and the walk over their positions."""
