"""Numba kernels, one family a file. They trust their arguments: `engine` validates."""
