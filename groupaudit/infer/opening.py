"""Open what the arguments name: files, folders, patterns and tables in memory."""

import os
import re
from collections.abc import Sequence
from glob import glob
from typing import NamedTuple

from groupaudit.build.layout import KeyLayout
from groupaudit.build.tables import InputTable, TableStack
from groupaudit.errors import AuditError
from groupaudit.formats import read_file
from groupaudit.formats.table import ReadOptions, Table
from groupaudit.formats.wide import is_wide, read_wide
from groupaudit.infer.folders import Opened, read_folder, without_reports
from groupaudit.infer.partitions import add_partitions
from groupaudit.infer.vocabulary import KNOWN_NAMES
from groupaudit.model.names import column_name
from groupaudit.spec.audit import AliasArgument, AuditSpec
from groupaudit.wording import listed


class OpenedInputs(NamedTuple):
    stacks: list[TableStack]
    """The manifest, and then a stack for each `--members`."""
    skipped_files: list[str]


def open_inputs(spec: AuditSpec) -> OpenedInputs:
    manifest, skipped = _open_manifests(spec)
    stacks = [manifest]
    options = read_options(spec, for_members=True)
    for argument in spec.inputs.members:
        opened = _open(argument.data, spec, options, name="<members>")
        stacks.append(TableStack(tuple(map(InputTable, opened.tables))))
        skipped += opened.skipped
    return OpenedInputs(stacks, skipped)


def open_aliases(spec: AuditSpec, keys: Sequence[KeyLayout]) -> dict[str, list[Table]]:
    """Open the alias tables, and sort them by the name of their key."""
    options = read_options(spec)._replace(columns=(), always_header=True)
    tables: dict[str, list[Table]] = {}
    for argument in spec.inputs.aliases:
        try:
            opened = _open(argument.data, spec, options, name="<aliases>")
        except AuditError as error:  # who is who is sensitive, so an error never quotes an alias table
            raise AuditError(error.cause, error.remedy) from None
        for table in opened.tables:
            tables.setdefault(_key_of_aliases(argument, table, keys).name, []).append(table)
    return tables


def read_options(spec: AuditSpec, *, for_members: bool = False) -> ReadOptions:
    manifest_id, _, members_id = (spec.inputs.id or "id").partition("=")
    options = ReadOptions(
        columns=spec.inputs.manifest_columns,
        columns_option="--columns",
        id_column=manifest_id,
        encoding=spec.inputs.encoding,
        expected=_mentioned_columns(spec),
        known=KNOWN_NAMES,
    )
    if not for_members:
        return options
    return options._replace(
        columns=spec.inputs.members_columns, columns_option="--members-columns", id_column=members_id or manifest_id
    )


def _mentioned_columns(spec: AuditSpec) -> frozenset[str]:
    """Collect whatever the options could be naming as a column."""
    inputs = spec.inputs
    sides = spec.sides
    mentions: list[str | None] = [*spec.claim.apart, *spec.claim.seen, *spec.claim.content, *spec.claim.files]
    mentions += [inputs.id, *inputs.labels, inputs.count_column]
    mentions += [*sides.columns, *sides.per, sides.fold, sides.inner]
    if spec.claim.time:
        mentions.append(spec.claim.time.start)
    for derivation in inputs.derivations:
        mentions += [derivation.name, derivation.column]

    names = set()
    for mention in filter(None, mentions):
        names |= {mention, *re.split("[=,/:]", mention)}
    return frozenset(map(column_name, names))


def _open_manifests(spec: AuditSpec) -> tuple[TableStack, list[str]]:
    manifests = spec.inputs.manifests
    if not manifests:
        raise AuditError("No manifest was given", "Name one, or set `manifest` in groupaudit.toml.")
    options = read_options(spec)
    inputs = []
    skipped: list[str] = []
    for number, (data, side) in enumerate(manifests, start=1):
        unnamed = "data" if len(manifests) == 1 else f"data {number}"
        opened = _open(data, spec, options, name=f"<{side or unnamed}>")
        skipped += opened.skipped
        for table in _with_wide_tables_divided(opened.tables, options):
            if side is not None and table.side is not None and table.split:
                raise AuditError(f"{table.path} names its own sides", f"Drop the {side}= before it.")
            inputs.append(InputTable(table, stated_side=side))
    return TableStack(tuple(inputs)), skipped


def _with_wide_tables_divided(tables: Sequence[Table], options: ReadOptions) -> list[Table]:
    divided = []
    for table in tables:
        divided += read_wide(table, options) if is_wide(table, options) else [table]
    return divided


def _open(data: object, spec: AuditSpec, options: ReadOptions, *, name: str) -> Opened:
    """`name` stands for a table in memory in reports."""
    if not isinstance(data, str):
        from groupaudit.formats.objects import read_object

        return Opened(read_object(data, options, name))
    tables = []
    skipped: list[str] = []
    reports = [path for _, path in spec.reports]
    for path in _expand(data, reports):
        opened = read_folder(path, options, reports) if os.path.isdir(path) else Opened(read_file(path, options))
        tables += opened.tables
        skipped += opened.skipped
    for table in tables:
        add_partitions(table)
    return Opened(tables, skipped)


def _expand(path: str, reports: Sequence[str]) -> list[str]:
    """Expand a pattern, since no shell does that in a config file or after `SIDE=`."""
    if "*" not in path or os.path.exists(path):
        return [path]
    return sorted(without_reports(glob(path, recursive=True), reports)) or [path]


def _key_of_aliases(argument: AliasArgument, table: Table, keys: Sequence[KeyLayout]) -> KeyLayout:
    """Find the key that was named, or the only key, or the key that one of the table's columns is named for."""
    if argument.key is None and len(keys) == 1:
        return keys[0]
    names = set(map(column_name, [argument.key] if argument.key else table.headers))
    matches = [key for key in keys if key.name.lower() in names]
    if len(matches) != 1:
        raise AuditError(
            f"--aliases: it is not clear which key {table.path} belongs to",
            f"Write --aliases KEY={table.path}, with one of: {listed([key.name for key in keys])}.",
        )
    return matches[0]
