"""Give each column its part: `draft` by names alone, and `layout` once values are loaded."""
