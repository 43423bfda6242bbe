"""Files and a spec become a Layout. Every guess is made in this package, and recorded with its evidence.

It takes three steps. `draft` goes by names alone. `layout` loads the columns and settles what only values can.
`doubts` looks at the finished Dataset, and refuses a guess that the data speaks against.
"""
