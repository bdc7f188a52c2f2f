"""Fit a twin with differential privacy for edges. Only `curator` sees the edges."""
