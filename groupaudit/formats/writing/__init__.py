"""Write files whole or not at all, and tables with every cell as it was."""
