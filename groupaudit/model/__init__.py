"""The types that the other packages pass to each other: coded data, blocks and findings."""
