"""Designs, surrogates and sensitivity indices: arrays in, arrays out."""
