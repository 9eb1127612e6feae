"""The graph network over the patterns that a learner found."""
