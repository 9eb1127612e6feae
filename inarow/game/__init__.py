"""The games: their rules and boards. `text/` reads and writes them, and `tree/` walks them."""
