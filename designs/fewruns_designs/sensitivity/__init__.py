"""Indices, intervals and effects of any surrogate."""
