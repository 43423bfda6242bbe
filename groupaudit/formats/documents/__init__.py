"""JSON and YAML, which are parsed into lists and dicts, and the tables that such values make."""
