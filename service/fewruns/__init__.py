"""Tells you which expensive simulation to run next, and which inputs matter."""
