"""When to evaluate a run, and what is written down about it."""
