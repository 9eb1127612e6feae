"""How good a player is: matches, exact audits and reports."""
