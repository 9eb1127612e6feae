"""Outside players and files: the Gomocup protocol, and game records."""
