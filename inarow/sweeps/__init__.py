"""Grids of training runs, on this machine or on a Ray cluster."""
