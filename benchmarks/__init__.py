"""Measurements against peers. Each module is one command: `python -m benchmarks.NAME`."""
