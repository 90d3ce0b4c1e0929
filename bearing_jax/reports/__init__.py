"""Figures and tables. The only part of the package that draws."""
