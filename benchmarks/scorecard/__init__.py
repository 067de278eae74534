"""How many runs do the indices cost? Problems, reference indices, peers and the measure."""
