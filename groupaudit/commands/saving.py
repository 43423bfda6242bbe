"""Write a new split beside the table that it is of, and say how to audit the file."""

import os
from collections.abc import Collection, Mapping
from dataclasses import replace

import pyarrow as pa

from groupaudit.arrays import Bools
from groupaudit.build.layout import Layout
from groupaudit.commands.check import check
from groupaudit.commands.file_places import place_files
from groupaudit.commands.rewriting import claimed_columns, lists_groups, with_columns
from groupaudit.errors import AuditError
from groupaudit.formats.recorded_claim import RecordedClaim
from groupaudit.infer.words import FOLDS, SIDES, convention
from groupaudit.model.dataset import Dataset
from groupaudit.output.files import atomically
from groupaudit.output.outcome import Outcome
from groupaudit.output.tables import is_parquet, write_table
from groupaudit.spec.options import CLAIM, CONFIG, IDENTITY, OPTIONS, VERDICT, Settings
from groupaudit.spec.parse import parse_spec
from groupaudit.spec.settle import settle
from groupaudit.spec.words import changed_options, command_line, flag_words

_ALWAYS_NEEDED = ("label", "redact", *CLAIM, *IDENTITY, *VERDICT, *CONFIG)
_NEEDED_TO_JOIN = ("id", "members", "members_columns", "derive")


def save_split(
    path: str,
    outcome: Outcome,
    layout: Layout,
    data: Dataset,
    *,
    columns: Mapping[str, pa.Array],
    written: Bools,
    fold_column: str | None = None,
) -> None:
    """Write the manifest with the new `columns`, and note that in the outcome.

    `written` picks the rows that `--rest` adds. `fold_column` names the folds, if the result keeps any.
    """
    files = [place_files(key, layout, data) for key in layout.keys if key.kind == "files"]
    path_columns = {place.column: place.new_cells for place in files if place.new_cells is not None}
    retired = _outdated_columns(layout, in_use={place.column for place in files}) - {fold_column}
    table, outcome.renamed = with_columns(layout, data, {**path_columns, **columns}, written=written, retired=retired)
    apart_keys = tuple(key.written for key in layout.keys if key.claim == "apart" and key.kind == "identity")
    content = tuple(key.written for key in layout.keys if key.kind == "content")
    record = RecordedClaim(
        keys=apart_keys,
        labels=tuple(label.name for label in layout.labels),
        content=content,
        files=tuple(place.seen_from(os.path.dirname(path)) for place in files),
    ).encode()
    settings, needed = _settings_for_check(layout, data, path, apart_keys, fold_column)
    settings = replace(settings, content=content, files=tuple(place.seen_from("") for place in files))

    with atomically(path) as scratch:
        try:
            write_table(scratch, table, record, sources=layout.manifest.tables)
            if settings.config_in_force:
                _check_under_config(scratch, settings, needed)
        except AuditError as error:
            raise AuditError(error.cause.replace(scratch, path), error.remedy, quoted=error.quoted) from None
    outcome.output = path
    outcome.check_command = command_line("check", [path, *flag_words(settings, needed)])


def _outdated_columns(layout: Layout, *, in_use: set[str]) -> set[str]:
    """Name the columns that `check` would misread beside the new one: old sides and folds, and each file's own ids."""
    old_sides = {column for column in layout.manifest.columns if convention(column, SIDES + FOLDS)}
    local_ids = {*layout.counters, *(row_id.name for row_id in layout.ids if row_id.is_local)}
    return (old_sides | local_ids) - set(claimed_columns(layout)) - in_use


def _settings_for_check(
    layout: Layout, data: Dataset, path: str, apart_keys: tuple[str, ...], fold_column: str | None
) -> tuple[Settings, list[str]]:
    """Give the settings under which the written file is audited, and the names of those that must be passed."""
    settings = layout.spec.written
    record_is_enough = is_parquet(path) and not settings.seen and "key" not in settings.configured
    if fold_column and convention(fold_column, FOLDS):
        fold_column = None
    settings = replace(settings, key=() if record_is_enough else apart_keys, fold=fold_column)

    needed = [*_ALWAYS_NEEDED, "fold"]
    if not _stands_alone(layout, data):
        needed += _NEEDED_TO_JOIN
    elif not layout.joins:
        needed.append("id")
    return settings, needed


def _stands_alone(layout: Layout, data: Dataset) -> bool:
    """Tell whether the written table has all that the membership tables gave."""
    members = layout.store.stacks[1:]
    joined = [column for column in claimed_columns(layout) if any(stack.has(column) for stack in members)]
    return not joined or not (lists_groups(data) or any(map(layout.manifest.has, joined)))


def _check_under_config(path: str, settings: Settings, needed: Collection[str]) -> None:
    """Read the written file back as `check` will, since a config may say things that fit only the old files."""
    flags = {name: getattr(settings, name) for name in changed_options(settings, needed)}
    in_force = replace(settle({**flags, "manifest": path}, OPTIONS), lock=None, report=())
    failure = f"{path} would not pass `check` under {settings.config_in_force}, so it was not written"
    remedy = "Change the setting that does not fit it, or add --no-config and give the options as flags."
    try:
        report = check(parse_spec(in_force))
    except AuditError as error:
        raise AuditError(f"{failure}: {error.cause}", remedy, quoted=error.quoted) from None
    if not report.passed:
        raise AuditError(f"{failure}: {report.findings[0].message}", remedy)
