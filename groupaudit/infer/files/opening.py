"""Open what the arguments name: files, folders, patterns and tables in memory."""

import os
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from groupaudit.build.layout import KeyLayout
from groupaudit.build.tables import TableStack, tables_of
from groupaudit.errors import AuditError
from groupaudit.formats.table import KnownNames, ReadOptions, Table
from groupaudit.infer.files.reading import Reading, read_arguments
from groupaudit.infer.words import KNOWN_NAMES
from groupaudit.model.names import column_name
from groupaudit.spec.audit import AliasArgument, AuditSpec, ManifestArgument
from groupaudit.spec.options import Settings
from groupaudit.spec.stray_configs import refuse_stray_configs
from groupaudit.wording import listed

_OPTIONS_THAT_NAME_COLUMNS = (
    *("key", "seen", "content", "files", "id", "label", "count"),
    *("split", "per", "fold", "inner", "time", "time_end", "time_within"),
)


def read_manifests(spec: AuditSpec, *, has_sides: bool) -> Reading:
    """Decide which files of the manifest arguments are read, and how."""
    if not spec.inputs.manifests:
        raise AuditError("No manifest was given", "Name one, or set `manifest` in groupaudit.toml.")
    reading = read_arguments(spec.inputs.manifests, spec, read_options(spec), has_sides=has_sides)
    refuse_stray_configs(spec, [file.path for file in reading.set_aside])
    return reading


def open_members(spec: AuditSpec) -> list[TableStack]:
    """Open a stack for each `--members`."""
    options = read_options(spec, for_members=True)
    return [read_table(data, spec, options).stack(options) for data, _ in spec.inputs.members]


def open_aliases(spec: AuditSpec, keys: Sequence[KeyLayout]) -> dict[str, list[Table]]:
    """Open the alias tables, and sort them by the name of their key."""
    options = read_options(spec)._replace(columns=(), always_header=True)
    tables: dict[str, list[Table]] = {}
    for argument in spec.inputs.aliases:
        try:
            stack = read_table(argument.data, spec, options).stack(options)
        except AuditError as error:  # Who is who is sensitive, so an error never quotes an alias table.
            raise AuditError(error.cause, error.remedy) from None
        for table in stack.tables:
            tables.setdefault(_key_of_aliases(argument, table, keys).name, []).append(table)
    return tables


def read_table(data: object, spec: AuditSpec, options: ReadOptions) -> Reading:
    """Read an argument that is one table, perhaps in several files."""
    return read_arguments([ManifestArgument(data)], spec, options, has_sides=False)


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
    return _names_in(mentions)


def mentioned_columns(keys: Iterable[str]) -> set[str]:
    """Collect whatever some keys could be naming as a column."""
    return set(map(column_name, _names_in(keys)))


def _names_in(mentions: Iterable[str]) -> set[str]:
    return {name.strip() for mention in mentions for name in [mention, *re.split("[=,/:+]", mention)]}


@lru_cache
def _known_names(expected: frozenset[str]) -> KnownNames:
    """A name that the options give to a column is no side's, even if it has a side word, as `is_train` has."""

    def mentions_side(name: str) -> bool:
        return KNOWN_NAMES.mentions_side(name) and column_name(name) not in expected

    return KNOWN_NAMES._replace(mentions_side=mentions_side)


def refuse_idle_encodings(spec: AuditSpec, paths: Sequence[str]) -> None:
    """Refuse an `--encoding FILE=NAME` that names none of the files which were found."""
    for file, name in spec.inputs.file_encodings.items():
        if os.path.realpath(file) not in map(os.path.realpath, paths):
            raise AuditError(
                f"--encoding {file}={name}: {file} is not among the inputs", "Write the path of a file that is read."
            )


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
