"""Proven strategies as files: writing them, and `check.py`, which imports nothing of ours."""
