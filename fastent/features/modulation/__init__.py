"""The `modulation` set: statistics that tell radio waveforms apart, a family to a module."""
