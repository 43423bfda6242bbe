"""Which parts of one file or object are rows, which are sides, and which are harmless."""
