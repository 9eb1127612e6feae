"""The values of positions: `exact/` on a board of one word, and by `threats/` on any board."""
