"""What is exact about one player: proofs, accuracy, and odds against random."""
