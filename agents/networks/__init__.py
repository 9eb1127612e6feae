"""The networks of the neural learners, and their optimiser. They know no game."""
