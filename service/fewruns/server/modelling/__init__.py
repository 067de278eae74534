"""Pure functions from a spec and its runs to proposals and conclusions. They run in the fit processes."""
