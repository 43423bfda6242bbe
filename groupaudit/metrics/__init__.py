"""Report a score from saved predictions, with its boundary."""
