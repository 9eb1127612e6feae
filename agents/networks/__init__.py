"""The networks of the neural learners. They know no game."""
