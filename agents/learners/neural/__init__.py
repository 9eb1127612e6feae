"""What the neural learners share."""
