"""Drives the real server and command line, and runs each baseline in the same run: `python -m benchmarks`."""
