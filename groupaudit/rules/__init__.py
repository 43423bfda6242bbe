"""Coded data to findings.

`catalog` has the rules, `rule` says what one declares, and `running` applies them all. A rule looks at a split through
`view`, and describes what it finds with `faults`. Every kind of overlap is worked out by `overlap`.
"""
