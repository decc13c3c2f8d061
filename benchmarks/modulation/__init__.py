"""The experiments of docs/modulation.md."""
