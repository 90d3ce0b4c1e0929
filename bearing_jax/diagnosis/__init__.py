"""Verdicts without labels or training, and how they move over time."""
