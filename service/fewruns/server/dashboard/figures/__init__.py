"""The figures. Only fit processes import this package, because it loads Matplotlib and the numerics."""
