"""Options and files become a plan: which column is what, and which file is which side."""
