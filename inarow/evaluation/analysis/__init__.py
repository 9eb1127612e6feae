"""Goes through a game, move by move. `inarow analyse` and the page both ask `analyse_moves`."""
