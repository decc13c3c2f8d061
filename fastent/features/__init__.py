"""Public feature functions by family, the registry, the feature sets and `extract`."""
