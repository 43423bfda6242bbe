"""Open what the arguments name: files, folders, patterns and tables in memory."""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from groupaudit.build.layout import KeyLayout
from groupaudit.build.tables import InputTable, TableStack, Unread, tables_of
from groupaudit.errors import AuditError
from groupaudit.formats.table import KnownNames, ReadOptions, Table
from groupaudit.formats.wide import is_wide, read_wide
from groupaudit.infer.obstacles import refuse
from groupaudit.infer.opener import Opener, expand
from groupaudit.infer.stray_configs import stray_configs
from groupaudit.infer.unread_sides import unexplained
from groupaudit.infer.vocabulary import KNOWN_NAMES
from groupaudit.model.names import column_name
from groupaudit.spec.audit import AliasArgument, AuditSpec
from groupaudit.spec.options import Settings
from groupaudit.wording import listed

_OPTIONS_THAT_NAME_COLUMNS = (
    "key",
    "seen",
    "content",
    "files",
    "id",
    "label",
    "count",
    "split",
    "per",
    "fold",
    "inner",
    "time",
    "time_end",
    "time_within",
)


class OpenedInputs(NamedTuple):
    stacks: list[TableStack]
    """The manifest, and then a stack for each `--members`."""
    skipped_files: list[str]


def open_inputs(spec: AuditSpec) -> OpenedInputs:
    """Open the manifests and membership tables, or stop with every obstacle that their names and headers show."""
    inputs = spec.inputs
    if not inputs.manifests:
        raise AuditError("No manifest was given", "Name one, or set `manifest` in groupaudit.toml.")
    manifests = Opener(spec, read_options(spec), [argument.data for argument in inputs.manifests])
    stacks = [_open_manifests(spec, manifests)]
    members = Opener(spec, read_options(spec, for_members=True), [argument.data for argument in inputs.members])
    for argument in inputs.members:
        opened = members.open(argument.data, name="<members>")
        stacks.append(_stack(list(map(InputTable, opened.tables)), opened.unread))

    unread = [*manifests.unread, *members.unread]
    obstacles = [*manifests.obstacles, *members.obstacles, *unexplained(unread)]
    obstacles += stray_configs(spec, [entry.path for entry in manifests.unread])
    obstacles += _idle_encodings(spec, manifests.files | members.files)
    refuse(obstacles)
    return OpenedInputs(stacks, _skipped_files(unread))


def open_aliases(spec: AuditSpec, keys: Sequence[KeyLayout]) -> dict[str, list[Table]]:
    """Open the alias tables, and sort them by the name of their key."""
    options = read_options(spec)._replace(columns=(), always_header=True)
    opener = Opener(spec, options, [argument.data for argument in spec.inputs.aliases])
    tables: dict[str, list[Table]] = {}
    for argument in spec.inputs.aliases:
        opened = opener.open(argument.data, name="<aliases>")
        # Who is who is sensitive, so an error never quotes an alias table.
        refuse([AuditError(error.cause, error.remedy) for error in [*opener.obstacles, *unexplained(opened.unread)]])
        for table in opened.tables:
            tables.setdefault(_key_of_aliases(argument, table, keys).name, []).append(table)
    return tables


def read_options(spec: AuditSpec, *, for_members: bool = False) -> ReadOptions:
    manifest_id, _, members_id = (spec.inputs.id or "id").partition("=")
    expected = frozenset(map(column_name, _mentioned_columns(spec.written, filter(None, [spec.inputs.id]))))
    options = ReadOptions(
        columns=spec.inputs.manifest_columns,
        columns_option="--columns",
        id_column=manifest_id,
        encoding=spec.inputs.encoding,
        expected=expected,
        known=_known_names(expected),
        side_columns=frozenset(filter(None, [*spec.sides.columns, spec.sides.fold])),
    )
    if not for_members:
        return options
    return options._replace(
        columns=spec.inputs.members_columns, columns_option="--members-columns", id_column=members_id or manifest_id
    )


def prefer_exact_names(stacks: Sequence[TableStack], spec: AuditSpec, further: Iterable[str] = ()) -> None:
    """Where columns differ only in case, use the one that the options, or some further names, spell exactly."""
    joins = [members for members in spec.written.members if isinstance(members, str)]
    join_columns = [members.rpartition(":")[2] for members in joins if ":" in members]
    spellings = _mentioned_columns(spec.written, [*further, *join_columns])
    for table in tables_of(stacks):
        table.prefer(spellings)


def _mentioned_columns(settings: Settings, further: Iterable[str]) -> set[str]:
    """Collect whatever the options, or some further texts like them, could be naming as a column, as it is spelt."""
    mentions = list(further)
    for option in _OPTIONS_THAT_NAME_COLUMNS:
        value = getattr(settings, option)
        mentions += value if isinstance(value, tuple) else filter(None, [value])
    mentions += [derivation.partition(":")[0] for derivation in settings.derive]
    return {name.strip() for mention in mentions for name in [mention, *re.split("[=,/:+]", mention)]}


def _known_names(expected: Collection[str]) -> KnownNames:
    """A name that the options give to a column is no side's, even if it has a side word, as `is_train` has."""

    def mentions_side(name: str) -> bool:
        return KNOWN_NAMES.mentions_side(name) and column_name(name) not in expected

    return KNOWN_NAMES._replace(mentions_side=mentions_side)


def _open_manifests(spec: AuditSpec, opener: Opener) -> TableStack:
    manifests = spec.inputs.manifests
    inputs = []
    for number, (data, side) in enumerate(manifests, start=1):
        unnamed = "data" if len(manifests) == 1 else f"data {number}"
        opened = opener.open(data, name=f"<{side or unnamed}>", side=side)
        for table in _with_wide_tables_divided(opened.tables, opener.options):
            if side is not None and table.side is not None and table.split:
                raise AuditError(f"{table.path} names its own sides", f"Drop the {side}= before it.")
            inputs.append(InputTable(table, stated_side=side))
    return _stack(inputs, opener.unread)


def _stack(inputs: list[InputTable], unread: Sequence[Unread]) -> TableStack:
    if inputs:
        inputs[0] = inputs[0]._replace(unread=tuple(unread))
    return TableStack(tuple(inputs))


def _with_wide_tables_divided(tables: Sequence[Table], options: ReadOptions) -> list[Table]:
    divided = []
    for table in tables:
        divided += read_wide(table, options) if is_wide(table, options) else [table]
    return divided


def _skipped_files(unread: Sequence[Unread]) -> list[str]:
    """List what was set aside, in order. A folder is listed only if nothing in it is."""
    paths = sorted({entry.path for entry in unread})
    return [
        path
        for path, following in zip(paths, [*paths[1:], ""], strict=False)
        if not (path.endswith(os.sep) and following.startswith(path))
    ]


def _idle_encodings(spec: AuditSpec, opened_files: set[str]) -> list[AuditError]:
    """Find each `--encoding FILE=NAME` that names no input. Alias tables are opened later, so their paths count."""
    if not spec.inputs.file_encodings:
        return []
    aliases = [path for data, _ in spec.inputs.aliases if isinstance(data, str) for path in expand(data, reports=())]
    inputs = set(map(os.path.realpath, [*opened_files, *aliases]))
    alias_folders = set(map(os.path.realpath, filter(os.path.isdir, aliases)))
    return [
        AuditError(
            f"--encoding {file}={name}: {file} is not among the inputs", "Write the path of a file that is read."
        )
        for file, name in spec.inputs.file_encodings.items()
        if os.path.realpath(file) not in inputs
        and alias_folders.isdisjoint(map(str, Path(os.path.realpath(file)).parents))
    ]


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
