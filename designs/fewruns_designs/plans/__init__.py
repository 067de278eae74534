"""Designs that are fixed before any result is known."""
