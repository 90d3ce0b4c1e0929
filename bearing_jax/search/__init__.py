"""Population searches over a box. They know nothing of signals."""
