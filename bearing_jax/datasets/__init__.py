"""Data sets: manifests, folders, CWRU and the simulator."""
