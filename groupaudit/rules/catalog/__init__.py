"""The rules. Each file here holds one, or a few that are akin; `groupaudit.rules.rule` says what they declare."""

# ruff: noqa: F401, I001  # Importing a file declares its rules, so their order is that of these names.
from groupaudit.rules.catalog import (
    overlaps,
    unenrolled_identity,
    time_order,
    neighbours,
    nested_leak,
    unclear_rows,
    support,
    doubtful_keys,
    coverage,
    waivers_and_lock,
)
from groupaudit.rules.rule import DECLARED

RULES = tuple(DECLARED)
"""Every rule that those files declare, in the order in which findings of one severity are listed."""

IGNORABLE = tuple(rule.name for rule in RULES if rule.severity == "warning" or rule.may_warn)
"""The names that `--ignore` takes."""
