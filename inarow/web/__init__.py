"""The page behind `inarow serve`, and its server."""
