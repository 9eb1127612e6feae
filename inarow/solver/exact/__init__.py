"""Alpha-beta on a board of up to 64 cells, its pruning, and its opening books."""
