"""Work out a stranger's folder from samples of its files, and propose the settings that state what was found.

`listing` sorts the files by name, and `peeking` samples each as a Sheet. `side_files` and `side_columns` gather the
files of each split into a Family. `plans` decides which families are copies, further splits or other data sets.
`joining` finds a membership table, and `proposals` writes it all down as options. `folder` tells that story.
"""
