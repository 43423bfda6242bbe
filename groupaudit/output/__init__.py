"""Results, and their rendering. Each format of the audit report is a module with `render` and `render_error`."""
