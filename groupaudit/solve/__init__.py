"""Make a split that passes, or mend one that does not."""
