"""The one reader of files and folders: which of them hold rows, on which side, and in which split."""
