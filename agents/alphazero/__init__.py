"""AlphaZero: the reference learner that does know the rules, and searches with them."""
