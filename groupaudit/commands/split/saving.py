"""Write a new split beside the table that it is of, and say how to audit the file."""

import os
from dataclasses import replace

import pyarrow as pa

from groupaudit.arrays import Bools
from groupaudit.arrays.bridge import nullable, texts
from groupaudit.build.layout import Layout
from groupaudit.build.stated import exists
from groupaudit.build.store import MANIFEST
from groupaudit.commands.check import check
from groupaudit.commands.rewriting import claimed_columns, lists_groups, with_columns
from groupaudit.errors import AuditError
from groupaudit.formats.recorded_claim import RecordedClaim
from groupaudit.formats.writing.tables import is_parquet, write_table
from groupaudit.infer.words import FOLDS, SIDES, convention
from groupaudit.model.dataset import Dataset
from groupaudit.output.results.outcome import Outcome
from groupaudit.spec.options import CLAIM, CONFIG, IDENTITY, VERDICT
from groupaudit.spec.parse import parse_spec
from groupaudit.spec.settle import settle
from groupaudit.spec.words import changed_options, command_line, flag_words

_ALWAYS_NEEDED = ("label", "fold", "redact", *CLAIM, *IDENTITY, *VERDICT, *CONFIG)
_NEEDED_TO_JOIN = ("id", "members", "members_columns", "derive")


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
    table, outcome.renamed = with_columns(layout, data, path_columns | columns, written=written, retired=retired)

    def files_seen_from(start: str) -> tuple[str, ...]:
        return tuple(f"{column}:{os.path.relpath(folder or '.', start or '.')}" for column, folder in folders.items())

    record = RecordedClaim(
        keys=tuple(key.written for key in layout.keys if key.claim == "apart" and key.kind == "identity"),
        labels=tuple(label.name for label in layout.labels),
        content=tuple(key.written for key in layout.keys if key.kind == "content"),
        files=files_seen_from(os.path.dirname(path)),
    )
    settings = layout.spec.written
    record_is_enough = is_parquet(path) and not settings.seen and "key" not in settings.configured
    settings = replace(
        settings,
        key=() if record_is_enough else record.keys,
        fold=None if fold_column and convention(fold_column, FOLDS) else fold_column,
        content=record.content,
        files=files_seen_from(""),
    )
    # The membership tables are still needed if the written table lacks some of what they gave.
    joined = [column for column in claimed if exists(column, layout.store.stacks[1:])]
    needed = list(_ALWAYS_NEEDED)
    if joined and (lists_groups(data) or any(map(layout.manifest.has, joined))):
        needed += _NEEDED_TO_JOIN
    elif not layout.joins:
        needed.append("id")

    def check_under_config(scratch: str) -> None:
        """Audit the file that is to become `path`, since a config may say things that fit only the old files."""
        flags = {name: getattr(settings, name) for name in changed_options(settings, needed)}
        in_force = replace(settle({**flags, "manifest": scratch}), lock=None, report=())
        try:
            report = check(parse_spec(in_force))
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


def _place_files(layout: Layout, data: Dataset) -> tuple[dict[str, str], dict[str, pa.Array]]:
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
        sources = [source for source in layout.store.stacks[stack].inputs if source.table.rows]
        starts = {folder_of_files(key, source) for source in sources}
        if len(starts) == 1 and stack == MANIFEST and not any(column in source.made for source in sources):
            folders[column] = starts.pop()
        else:
            paths = texts([path for source in sources for path in file_paths(key, source)])
            new_columns[f"path_of_{column}"] = paths.take(nullable(data.lines(stack).first()))
            folders[f"path_of_{column}"] = ""
    return folders, new_columns
