"""The rules. Each is a file of this package that defines `RULE`; `groupaudit.rules.rule` says what it declares."""

from importlib import import_module

from groupaudit.rules.rule import Rule

_FILES = (
    "identity_overlap",
    "content_overlap",
    "row_overlap",
    "duplicate_row",
    "lookalike_identity",
    "unenrolled_identity",
    "time_order",
    "nested_identity",
    "nested_row",
    "unknown_row",
    "unassigned_row",
    "missing_identity",
    "missing_content",
    "damaged_identity",
    "ambiguous_row",
    "no_feasible_split",
    "label_support",
    "vacuous_key",
    "scoped_overlap",
    "excluded_rows",
    "empty_side",
    "waived_overlap",
    "repeated_test",
    "unused_setting",
    "lock_mismatch",
)

RULES: tuple[Rule, ...] = tuple(import_module(f"{__name__}.{name}").RULE for name in _FILES)
"""Every rule, in the order in which findings of one severity are listed."""

IGNORABLE = tuple(rule.name for rule in RULES if "warning" in rule.severities)
"""The names that `--ignore` takes."""
