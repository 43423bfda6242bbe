"""Audit a split that `split` or `repair` has made, under the whole claim."""

from collections.abc import Sequence

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.build.claim import with_splits
from groupaudit.commands.audit import audit
from groupaudit.commands.loading import as_shown
from groupaudit.errors import AuditError, ViolationError
from groupaudit.infer.words import role_of
from groupaudit.model.dataset import Dataset
from groupaudit.model.split import Side, Split
from groupaudit.output.report import Report
from groupaudit.spec.audit import AuditSpec


def refuse_counts(spec: AuditSpec, *, command: str) -> None:
    if spec.inputs.count_column:
        raise AuditError(
            f"`{command}` places single rows, and under --count a line stands for several",
            "Give it the table before it was reduced, without that setting.",
        )


def split_of_rows(name: str, side_names: Sequence[str], side: Ints) -> Split:
    """Make a Split from a side for each row. A row with -1 is excluded."""
    sides = tuple(Side(side_name, role_of(side_name)) for side_name in side_names)
    if side.min() >= 0:
        return Split(name, sides, rows=None, side=side)
    rows = np.flatnonzero(side >= 0)
    return Split(name, sides, rows=rows, side=side[rows], excluded=np.flatnonzero(side < 0))


def audit_new_splits(data: Dataset, splits: Sequence[Split], spec: AuditSpec) -> Report:
    result = with_splits(data, splits, spec)
    policy = spec.policy
    return audit(result, shown=as_shown(result, policy), strict=policy.strict, ignore=policy.ignore)


def refuse_failure(report: Report, *, subject: str = "The result") -> None:
    """Stop unless the new split passes, so that nothing is written that `check` would fail."""
    if report.passed:
        return
    first = report.findings[0]
    cause = first.message
    if first.examples:
        cause += f", first at {first.examples[0].place}"
    remedy = f"Fix: {first.fix}."
    if first.severity == "warning":
        remedy = f"Under --strict a warning fails: if this one is expected, add --ignore {first.rule}."
    raise ViolationError(f"{subject} would not pass `check`: {cause} [{first.rule}]. {remedy}")
