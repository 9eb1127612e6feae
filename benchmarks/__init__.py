"""Speed and strength measurements. Run one as `python -m benchmarks.NAME`."""
