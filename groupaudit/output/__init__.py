"""The results of the commands, and how they become text and files. Start reading at `document`."""
