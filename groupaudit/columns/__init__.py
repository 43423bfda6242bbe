"""From values to identities: coding, spelling, aliases, times and blocks."""
