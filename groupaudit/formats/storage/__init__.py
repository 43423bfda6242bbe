"""Where files lie and how they are packed. Every reader gets its bytes from `content.FileContent`."""
