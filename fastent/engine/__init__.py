"""Validation, framing, chunks over threads, progress and cancellation."""
