"""The commands, for paths, DataFrames and Arrow tables. The command line calls these."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from groupaudit.build import as_shown, assemble
from groupaudit.build.account import typed_paths
from groupaudit.commands.audit import audit, check_ignorable
from groupaudit.errors import AuditError
from groupaudit.infer.plan import make_plan
from groupaudit.output.files import refuse_overwrite, write_text
from groupaudit.output.report import Report
from groupaudit.spec import options as groups
from groupaudit.spec.config import settle
from groupaudit.spec.options import Options

if TYPE_CHECKING:
    from groupaudit.output.blocks import BlockReport
    from groupaudit.output.inspection import Inspection
    from groupaudit.output.locked import Locked
    from groupaudit.output.outcome import Outcome
    from groupaudit.output.scores import Scores

Path = str | os.PathLike[str]


def check(
    data: Any = None, *, splits: Iterable[Any] | None = None, report: Sequence[str] = (), **options: Any
) -> Report:
    """Audit a split, with the options of `groupaudit check` as keywords: `check(df, key=["speaker"])`.

    `data` is a path, a DataFrame or an Arrow table; a list of them; or a dict of them by side. With `splits`, as in
    `splits=cv.split(X, y, groups)`, `data` holds the identities and each element gives train and test positions.
    Raises AuditError if nothing could be concluded. Violations are in the report.
    """
    with _settled(data, options, groups.CHECK, splits) as settled:
        check_ignorable(settled.ignore)
        reports, plan = groups.parse_reports(groups.coerce("report", report, "options")), make_plan(settled)
        for _, path in reports:
            refuse_overwrite(path, plan.paths, force=True)
        dataset = assemble(plan)
        shown = as_shown(dataset, settled)
        changes = None
        if settled.lock:
            from groupaudit.commands.lock import verify

            changes = verify(settled.lock, plan, dataset, shown)
        result = audit(dataset, shown=shown, strict=settled.strict, ignore=settled.ignore, lock_changes=changes)
        for format, path in reports:
            write_text(path, result.render(format))
        return result


def lock(
    data: Any = None, *, output: Path, force: bool = False, splits: Iterable[Any] | None = None, **options: Any
) -> "Locked":
    """Write the fingerprints that `check(..., lock=output)` compares with."""
    from groupaudit.commands.lock import lock_of
    from groupaudit.locking.fingerprints import fingerprint
    from groupaudit.locking.lockfile import lock_as_text
    from groupaudit.output.locked import Locked

    with _settled(data, options, groups.LOCK, splits) as settled:
        plan = make_plan(settled)
        refuse_overwrite(path := os.fspath(output), plan.paths, force)
        content = lock_of(plan)
        write_text(path, lock_as_text(content))
        return Locked(path, fingerprint(content), len(content.splits), content.facets)


def inspect(data: Any = None, **options: Any) -> "Inspection":
    """Say which columns could be identities, and which claims the split supports."""
    from groupaudit.commands import inspect as inspection

    with _settled(data, options, groups.INSPECT) as settled:
        return inspection.inspect(settled)


def blocks(
    data: Any = None,
    *,
    between: tuple[str, str] | None = None,
    output: Path | None = None,
    force: bool = False,
    **options: Any,
) -> "BlockReport":
    """Find a table's blocks, and what holds them together. The result's `groups` has the block of each row."""
    from groupaudit.commands.blocks import explain_blocks

    with _settled(data, options, groups.BLOCKS) as settled:
        return explain_blocks(settled, between and (str(between[0]), str(between[1])), _path(output), force)


def split(
    data: Any = None,
    *,
    folds: int | None = None,
    sizes: str | Mapping[str, float] | None = None,
    leave_one_out: bool = False,
    max_exclude: float | None = None,
    seed: int | None = None,
    output: Path | None = None,
    force: bool = False,
    **options: Any,
) -> "Outcome":
    """Split a table by whole blocks. The result's `assignment` has the side of each row.

    Raises ViolationError if no such split was found.
    """
    from groupaudit.commands import split as commands
    from groupaudit.spec.request import read_request

    request = read_request(folds, sizes, leave_one_out, max_exclude, seed or 0)
    with _settled(data, options, groups.SPLIT) as settled:
        return commands.split(settled, request, _path(output), force)


def repair(
    data: Any = None, *, strategy: str, output: Path | None = None, force: bool = False, **options: Any
) -> "Outcome":
    """Make a split pass by `drop-train`, `drop-test` or `move`. Raises ViolationError if a side would be emptied."""
    from groupaudit.commands import split as commands

    with _settled(data, options, groups.REPAIR) as settled:
        return commands.repair(settled, strategy, _path(output), force)


def score(
    data: Any = None, *, prediction: str, metric: str | None = None, seed: int | None = None, **options: Any
) -> "Scores":
    """Score saved predictions by `accuracy` (the default), `macro-f1` or `mae`. A list of tables gives a ladder."""
    from groupaudit.commands import score as evaluate

    with _settled(data, options, groups.SCORE) as settled:
        return evaluate.score(settled, prediction, metric or "accuracy", seed or 0)


def _path(path: Path | None) -> str | None:
    return None if path is None else os.fspath(path)


@contextmanager
def _settled(
    data: Any, given: Mapping[str, Any], accepted: Iterable[str], splits: Iterable[Any] | None = None
) -> Iterator[Options]:
    """The options in force. Under `redact`, an error leaves the block without the data that it quoted."""
    if isinstance(data, dict) and not all(
        isinstance(value, list | tuple | range)
        or (not isinstance(value, str | os.PathLike | dict) and not hasattr(value, "columns") and np.ndim(value) == 1)
        for value in data.values()
    ):
        data = [(str(side), table) for side, table in data.items()]
    options = settle({**given, "manifest": given.get("manifest") if data is None else data}, tuple(accepted))
    if splits is not None:
        if not isinstance(splits, Iterable) or not (positions := tuple(splits)):
            raise AuditError("splits= yields nothing", "Pass cv.split(X, y, groups), which can be used only once.")
        if any(getattr(options, name) for name in groups.LAYOUT):
            raise AuditError(f"splits= gives the sides, so these have no use: {', '.join(groups.LAYOUT)}")
        options = replace(options, splits=positions)
    try:
        yield options
    except AuditError as error:
        if options.redact:
            from groupaudit.redaction import redact_error

            raise redact_error(error, typed_paths(options)) from None
        raise
