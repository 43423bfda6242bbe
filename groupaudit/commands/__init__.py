"""One module for each command. Each is a short story told with the packages below."""
