"""The commands. Each is a short story told with the packages below."""
