"""A whole plant: its table of measuring points, and what to fix first."""
