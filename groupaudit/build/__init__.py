"""A Layout becomes a Dataset. Nothing here guesses, and nothing here knows what a name usually means."""
