"""Coded data to findings.

`catalog` has a file for each rule, and `rule` says what such a file declares. `running` applies them all. A rule looks
at a split through `view`, and every kind of overlap is worked out by `overlap`.
"""
