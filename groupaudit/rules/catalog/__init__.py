"""The rules. Each file here holds one, or a few that are akin; `groupaudit.rules.rule` says what they declare."""

from importlib import import_module

from groupaudit.rules.rule import Rule

_FILES = (
    "key_overlap",
    "repeated_rows",
    "lookalike_identity",
    "unenrolled_identity",
    "time_order",
    "nested_leak",
    "unmatched_rows",
    "unclear_values",
    "no_feasible_split",
    "label_support",
    "doubtful_keys",
    "left_out",
    "repeated_test",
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
