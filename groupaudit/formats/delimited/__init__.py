"""Text with a row on each line: CSV and its kin, and plain lists. Every line is a row, or is known not to be one."""
