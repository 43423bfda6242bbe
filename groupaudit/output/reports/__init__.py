"""The formats. Each has a module of its name, whose function `render` turns a result into a string."""
