"""`lock` and `check --lock`: choose the columns that a lock covers, and build the data from them."""

from dataclasses import replace

from groupaudit.build import assemble
from groupaudit.errors import AuditError
from groupaudit.infer.inputs import ROW, require_anywhere
from groupaudit.infer.keys import parse_keys
from groupaudit.infer.plan import Plan
from groupaudit.locking.changes import find_changes
from groupaudit.locking.fingerprints import make_lock
from groupaudit.locking.lock import Lock, LockedColumns
from groupaudit.locking.lockfile import read_lock
from groupaudit.model.dataset import Dataset
from groupaudit.model.interpretation import LockChange

_ASKED_BY = "the lock"


def lock_of(plan: Plan) -> Lock:
    data = assemble(plan)
    return make_lock(data)._replace(columns=_columns(plan, data))


def verify(path: str, plan: Plan, data: Dataset, shown: Dataset) -> list[LockChange]:
    """List how the data differs from a lock file. `shown` is `data`, or its redacted copy."""
    locked = read_lock(path)
    if locked.columns.label is None:
        data = replace(data, label_cells=None)
    if locked.columns != _columns(plan, data):
        try:
            data = _as_locked(plan, locked.columns)
        except AuditError as error:
            return [LockChange(_cause_as_shown(error, plan, data))]
    return find_changes(locked, data, shown.splits)


def _cause_as_shown(error: AuditError, plan: Plan, data: Dataset) -> str:
    if not plan.options.redact:
        return error.cause
    from groupaudit.redaction import redact_error

    return redact_error(error, data.interpretation.typed_paths).cause


def _columns(plan: Plan, data: Dataset) -> LockedColumns:
    """Name the columns that this data was built from."""
    id_names = {column.name for column in data.ids}
    return LockedColumns(
        ids=tuple(sorted(columns for columns in plan.ids if "/".join(columns) in id_names)),
        keys=tuple(sorted(key.written for key in plan.keys)),
        aliases=bool(plan.aliases),
        label=None if data.label_cells is None else data.label_cells.name,
        time=plan.options.time,
        time_end=plan.options.time_end,
    )


def _as_locked(plan: Plan, columns: LockedColumns) -> Dataset:
    """Build the data again from the lock's columns, without the parts of the claim that might not fit them."""
    id_parts = [name for parts in columns.ids for name in parts if name != ROW]
    for name in [*id_parts, columns.label, columns.time, columns.time_end]:
        if name is not None:
            require_anywhere(name, _ASKED_BY, plan.frames)
    options = replace(
        plan.options,
        time=columns.time,
        time_end=columns.time_end,
        purged=True,
        embargo=None,
        seen=(),
        allow_overlap=(),
        waive=(),
    )
    locked_plan = plan._replace(
        options=options,
        ids=list(columns.ids),
        keys=parse_keys(columns.keys, "apart", plan.frames, _ASKED_BY),
        within=None,
        aliases=plan.aliases if columns.aliases else {},
        label=columns.label,
    )
    return assemble(locked_plan)
