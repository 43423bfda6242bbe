"""The results of the commands, and how they become text and files. `renderers` lists the formats of a report."""
