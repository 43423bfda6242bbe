"""What `split` and `repair` share: name the new split, audit it under the whole claim, and write it."""

import os
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Bools, Ints, TextArray
from groupaudit.arrays.bridge import take, texts, to_arrow
from groupaudit.build.claim import with_splits
from groupaudit.build.layout import Layout
from groupaudit.build.stated import exists
from groupaudit.build.store import MANIFEST
from groupaudit.commands.audit import audit, check_ignorable
from groupaudit.commands.check import judge
from groupaudit.commands.rewriting import claimed_columns, with_columns
from groupaudit.errors import AuditError, ViolationError
from groupaudit.formats.recorded_claim import RecordedClaim
from groupaudit.formats.writing.tables import is_parquet, write_table
from groupaudit.infer.words import FOLDS, SIDES, convention, role_of
from groupaudit.model.blocks import lists_groups
from groupaudit.model.dataset import Dataset
from groupaudit.model.names import EXCLUDED_SIDE, Strings, column_name
from groupaudit.model.split import Side, Split
from groupaudit.output.results.outcome import Outcome
from groupaudit.spec.audit import AuditSpec, parse_spec
from groupaudit.spec.options import CLAIM, CONFIG, IDENTITY, VERDICT, Settings
from groupaudit.spec.settle import settle
from groupaudit.spec.words import changed_options, command_line, flag_words

_ALWAYS_NEEDED = ("label", "fold", "per", "redact", *CLAIM, *IDENTITY, *VERDICT, *CONFIG)
_NEEDED_TO_JOIN = ("id", "members", "members_columns", "derive")


def refuse_unfit_options(spec: AuditSpec) -> None:
    """Refuse what neither command can follow, before any file is read."""
    if spec.count_column:
        raise AuditError(
            "`split` and `repair` place single rows, and under --count a line stands for several",
            "Give the table before it was reduced, without that setting.",
        )
    check_ignorable(spec.ignore)


def side_column(spec: AuditSpec, usual: str, *, has_folds: bool) -> str:
    """Name the column for new sides: the one that the config tells `check` to read, or else the `usual` one."""
    configured = Settings(**spec.configured)  # type: ignore[arg-type]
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


def side_cells(split: Split, rows: int) -> TextArray:
    """Give the name of each row's side or fold. The cell is empty if the row has none, and is not excluded."""
    side = split.side_of_rows(rows)
    side[split.excluded] = split.side_count
    return take(texts([*split.side_names, EXCLUDED_SIDE]), side)


def approve(data: Dataset, splits: list[Split], spec: AuditSpec, subject: str = "The result") -> Outcome:
    """Audit a split and any folds within it. Stop unless they pass, so that nothing is written that would fail."""
    report = audit(with_splits(data, splits, spec), spec)
    if report.passed:
        outer = splits[0]
        return Outcome(outer.name, outer.side_names, outer.side_of_rows(data.rows), report)
    first = report.findings[0]
    where = f", first at {first.examples[0].place}" if first.examples else ""
    remedy = f"Fix: {first.fix}."
    if first.severity == "warning":
        remedy = f"Under --strict a warning fails: if this one is expected, add --ignore {first.rule}."
    raise ViolationError(f"{subject} would not pass `check`: {first.message}{where} [{first.rule}]. {remedy}")


def save_split(
    path: str,
    outcome: Outcome,
    layout: Layout,
    data: Dataset,
    columns: dict[str, pa.Array],
    written: Bools,
    fold_column: str | None,
) -> None:
    """Write the manifest with the new `columns`, and note that in the outcome.

    `written` picks the rows that `--rest` adds. `fold_column` names the folds within a hold-out, if there are any.
    """
    folders, path_columns = _place_files(layout, data)
    # `check` would misread these beside the new columns: old sides and folds, and each file's own ids.
    old_sides = [column for column in layout.manifest.columns if convention(column, SIDES + FOLDS)]
    local_ids = [row_id.name for row_id in layout.ids if row_id.is_local]
    claimed = claimed_columns(layout)
    retired = {*old_sides, *local_ids, *layout.counters}.difference(claimed, folders, [fold_column])
    repeats = outcome.repeats
    if repeats:
        path_columns = {name: take(paths, repeats.row) for name, paths in path_columns.items()}
        columns = {repeats.column: to_arrow(repeats.number), **columns}
    table, outcome.renamed = with_columns(
        layout, data, path_columns | columns, written=written, retired=retired, copies=repeats and repeats.row
    )

    def files_seen_from(start: str) -> Strings:
        return tuple(f"{column}:{os.path.relpath(folder or '.', start or '.')}" for column, folder in folders.items())

    record = RecordedClaim(
        key=tuple(key.written for key in layout.keys if key.claim == "apart" and key.kind == "identity"),
        labels=tuple(label.name for label in layout.labels),
        content=tuple(key.written for key in layout.keys if key.kind == "content"),
        files=files_seen_from(os.path.dirname(path)),
    )
    record_is_enough = is_parquet(path) and not layout.spec.seen and "key" not in layout.spec.configured
    settings = replace(
        layout.spec,
        key=() if record_is_enough else record.key,
        split=(outcome.column,) if data.baseline else layout.spec.split,
        per=(repeats.column,) if repeats else (),
        fold=None if fold_column and convention(fold_column, FOLDS) else fold_column,
        content=record.content,
        files=files_seen_from(""),
    )
    # The membership tables are still needed if the written table lacks some of what they gave.
    joined = [column for column in claimed if exists(column, layout.stacks[1:])]
    needed = [*_ALWAYS_NEEDED, "split"] if data.baseline else list(_ALWAYS_NEEDED)
    if joined and (lists_groups(data) or any(map(layout.manifest.has, joined))):
        needed += _NEEDED_TO_JOIN
    elif not layout.joins:
        needed.append("id")

    def check_under_config(scratch: str) -> None:
        """Audit the file that is to become `path`, since a config may say things that fit only the old files."""
        flags = {name: getattr(settings, name) for name in changed_options(settings, needed)}
        in_force = replace(settle({**flags, "manifest": scratch}), lock=None, report=())
        try:
            report = judge(parse_spec(in_force))
            if not report.passed:
                raise AuditError(report.findings[0].message)
        except AuditError as error:
            raise AuditError(
                f"{path} would not pass `check` under {settings.config_in_force}, so it was not written: "
                + error.cause.replace(scratch, path),
                "Change the setting that does not fit it, or add --no-config and give the options as flags.",
                quoted=error.quoted,
            ) from None

    verify = check_under_config if settings.config_in_force else None
    write_table(path, table, record.encode(), sources=layout.manifest.tables, verify=verify)
    outcome.output = path
    outcome.check_command = command_line("check", [path, *flag_words(settings, needed)])


def _place_files(layout: Layout, data: Dataset) -> tuple[dict[str, str], dict[str, TextArray]]:
    """Say where the files of `--files` are: give the folder at which each column's paths start, and any new columns.

    The manifest's own column will do if its paths all start at one folder. Otherwise one of whole paths is added.
    """
    folders = {}
    new_columns = {}
    for key in layout.keys:
        if key.kind != "files":
            continue
        from groupaudit.build.values.content import file_paths, folder_of_files

        (column,) = key.columns
        stack = layout.store.everywhere(column).stacks[0]
        sources = [source for source in layout.stacks[stack].inputs if source.rows]
        starts = {folder_of_files(key, source) for source in sources}
        if len(starts) == 1 and stack == MANIFEST and not any(column in source.made for source in sources):
            folders[column] = starts.pop()
        else:
            paths = texts([path for source in sources for path in file_paths(key, source)])
            new_columns[f"path_of_{column}"] = take(paths, data.lines(stack).first())
            folders[f"path_of_{column}"] = ""
    return folders, new_columns
