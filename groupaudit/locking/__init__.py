"""Lock files: fingerprints of a split, and how the inputs differ from them."""
