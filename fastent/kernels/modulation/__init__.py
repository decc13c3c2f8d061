"""Searches and likelihoods behind the `modulation` features."""
