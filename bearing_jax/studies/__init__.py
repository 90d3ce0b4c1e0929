"""Experiments: grids of settings from a TOML file, run resumably and tabulated."""
