"""Walking a game's tree ply by ply, and which of its positions count as one."""
