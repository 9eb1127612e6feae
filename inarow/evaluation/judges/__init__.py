"""What can be said of a player on a game: all of it exactly, or only what threats settle."""
