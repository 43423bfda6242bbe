"""The rules. Each file here holds one, or a few that are akin; `groupaudit.rules.rule` says what they declare."""

from importlib import import_module

from groupaudit.rules.rule import Rule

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

RULES = [
    declared
    for file in _FILES
    for declared in vars(import_module(f"{__name__}.{file}")).values()
    if isinstance(declared, Rule)
]
"""Every rule that those files define, in the order in which findings of one severity are listed."""

IGNORABLE = tuple(rule.name for rule in RULES if "warning" in rule.severities)
"""The names that `--ignore` takes."""
