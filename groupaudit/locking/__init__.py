"""Lock files: the fingerprints of a split, their stored form, and how the inputs differ from them."""
