"""`prover`: it solves the rules that it found, and trains until its whole tree is right."""
