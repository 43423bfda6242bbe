"""Files and a spec become a Layout. Every guess is made in this package, and recorded with its evidence.

`files` decides which files hold the sides. `assumptions` adds the options that those files make plain. `columns` gives
each column its part, first by names and then by values. `rivals` looks at the finished data for another reading that
would change the verdict. Whatever is only likely raises a `Question`, which carries the options that would settle it.
`identities` lists what else could be a key.
"""
