"""For any board: wins by forcing moves, and a selective minimax."""
