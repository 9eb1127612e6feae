"""The solver's exact search, on the rules that a learner found and with no book.

It knows nothing of the real game: where the found rules are wrong, so are its answers.
"""
