"""What `split` and `repair` share: name the new split, and audit it under the whole claim."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.bridge import nullable, texts
from groupaudit.build.claim import with_splits
from groupaudit.commands.audit import audit, check_ignorable
from groupaudit.commands.loading import as_shown
from groupaudit.errors import AuditError, ViolationError
from groupaudit.infer.words import role_of
from groupaudit.model.dataset import Dataset
from groupaudit.model.names import EXCLUDED_SIDE, column_name
from groupaudit.model.split import Side, Split
from groupaudit.output.results.outcome import Outcome
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.options import Settings


def refuse_unfit_options(spec: AuditSpec) -> None:
    """Refuse what neither command can follow, before any file is read."""
    if spec.inputs.count_column:
        raise AuditError(
            "`split` and `repair` place single rows, and under --count a line stands for several",
            "Give the table before it was reduced, without that setting.",
        )
    check_ignorable(spec.policy.ignore)


def side_column(spec: AuditSpec, usual: str, *, has_folds: bool) -> str:
    """Name the column for new sides: the one that the config tells `check` to read, or else the `usual` one."""
    configured = Settings(**spec.written.configured)  # type: ignore[arg-type]
    choices = [*configured.split[:1], None if has_folds else configured.fold]
    if usual == "fold":
        choices.reverse()
    return next((column_name(column) for column in choices if column and not column.startswith("@")), usual)


def split_of_rows(name: str, side_names: Iterable[str], side: Ints, among: Bools) -> Split:
    """Make a Split from a side for each row. Those of the rows `among` that have -1 are excluded."""
    sides = tuple(Side(side_name, role_of(side_name)) for side_name in side_names)
    is_placed = side >= 0
    rows = None if is_placed.all() else np.flatnonzero(is_placed)
    return Split(name, sides, rows, side[is_placed], excluded=np.flatnonzero(among & ~is_placed))


def side_cells(split: Split, data: Dataset) -> pa.Array:
    """Give the name of each row's side or fold. The cell is empty if the row has none, and is not excluded."""
    side = split.side_of_rows(data.rows)
    side[split.excluded] = len(split.sides)
    return texts([*(own.name for own in split.sides), EXCLUDED_SIDE]).take(nullable(side))


def approve(data: Dataset, splits: list[Split], spec: AuditSpec, subject: str = "The result") -> Outcome:
    """Audit a split and any folds within it. Stop unless they pass, so that nothing is written that would fail."""
    data = with_splits(data, splits, spec)
    policy = spec.policy
    report = audit(data, shown=as_shown(data, policy), strict=policy.strict, ignore=policy.ignore)
    if report.passed:
        outer = splits[0]
        return Outcome(outer.name, [side.name for side in outer.sides], outer.side_of_rows(data.rows), report)
    first = report.findings[0]
    where = f", first at {first.examples[0].place}" if first.examples else ""
    remedy = f"Fix: {first.fix}."
    if first.severity == "warning":
        remedy = f"Under --strict a warning fails: if this one is expected, add --ignore {first.rule}."
    raise ViolationError(f"{subject} would not pass `check`: {first.message}{where} [{first.rule}]. {remedy}")
