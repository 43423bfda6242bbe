"""CodedColumn data to findings. A rule takes a view of one split, and yields what it finds."""

from groupaudit.rules import design, integrity, leaks, nested, row_ids, time_order

RULES = (
    leaks.identity_overlap,
    row_ids.repeated_rows,
    leaks.lookalike_identity,
    leaks.unenrolled_identity,
    time_order.time_order,
    nested.nested_leak,
    integrity.unknown_row,
    integrity.unassigned_row,
    integrity.missing_identity,
    integrity.damaged_identity,
    integrity.ambiguous_row,
    design.no_feasible_split,
    design.label_support,
    design.vacuous_key,
    leaks.scoped_overlap,
    integrity.excluded_rows,
    integrity.empty_side,
    leaks.waived,
)

WARNINGS = (
    *("missing-identity", "no-feasible-split", "label-support", "excluded-rows", "vacuous-key", "scoped-overlap"),
    *("duplicate-row", "repeated-test", "empty-side", "unused-setting"),
)
"""The rules that can warn, and so can be ignored."""
