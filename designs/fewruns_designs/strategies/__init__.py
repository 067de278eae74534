"""Where to run next. A strategy is a pure function of the space, the history, a count and a generator."""
