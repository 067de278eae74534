"""Routes that parse, call a use case, and return."""
