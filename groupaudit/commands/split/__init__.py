"""`split` and `repair`, which both make a new split, audit it, and only then write it."""
