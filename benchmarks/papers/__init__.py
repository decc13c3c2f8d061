"""The two papers' experiments: `python -m benchmarks.papers.radar` and `.entropy`."""
