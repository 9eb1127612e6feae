"""Whom the learner trains against."""
