"""Examples become text that is equal only for copies: cells by their spelling, and files by their bytes."""
