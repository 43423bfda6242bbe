"""Turn the cells of columns into codes, identities and times."""
