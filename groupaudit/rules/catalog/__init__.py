"""The rules. Each file here holds one, or a few that are akin; `groupaudit.rules.rule` says what they declare."""

from importlib import import_module

from groupaudit.rules.rule import DECLARED

_FILES = (
    "overlaps",
    "unenrolled_identity",
    "time_order",
    "nested_leak",
    "unclear_rows",
    "support",
    "doubtful_keys",
    "coverage",
    "waivers_and_lock",
)

for file in _FILES:
    import_module(f"{__name__}.{file}")

RULES = tuple(DECLARED)
"""Every rule that those files declare, in the order in which findings of one severity are listed."""

IGNORABLE = tuple(rule.name for rule in RULES if rule.severity == "warning" or rule.may_warn)
"""The names that `--ignore` takes."""
