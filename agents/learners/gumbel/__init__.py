"""`gumbel`. Only `learner.py` needs torch."""
