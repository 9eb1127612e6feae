"""`planner`: it distils a search on the rules that it found, and repairs its last mistakes."""
