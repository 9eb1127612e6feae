"""Monte Carlo tree search. It takes its rules and its model as arguments, so it knows no game."""
