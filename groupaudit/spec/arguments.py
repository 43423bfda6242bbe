"""The small syntaxes around a path or a column: `SIDE=PATH`, `PATH:COLUMN` and `NAME=COLUMN:REGEX`."""

import os
import re
import warnings
from typing import TYPE_CHECKING, cast

import numpy as np

from groupaudit.errors import AuditError
from groupaudit.model.names import column_name
from groupaudit.spec.audit import AliasArgument, Derivation, ManifestArgument, MembersArgument
from groupaudit.spec.options import objects_in, path_as_text
from groupaudit.wording import shortened

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_LOOKS_LIKE_A_PATH = re.compile(r"[\\]|^[./]")
_PATH_AND_COLUMN = re.compile(r"(..+):([^/\\]+)")  # two characters at least, or C:members.csv would match
_DERIVATION = re.compile(r"([^=]+)=([^:]+):(.+)", re.DOTALL)


def as_manifests(data: object) -> object:
    """Turn a dict of tables or paths into a pair for each side. A dict of columns or a list of records is one table."""
    if isinstance(data, list) and data and all(map(_is_record, data)):
        return [data]
    if isinstance(data, dict) and not all(map(_is_column, data.values())):
        return [(str(side), table) for side, table in data.items()]
    return data


def _is_record(value: object) -> bool:
    """Tell a row from a dict of columns: it has a single value in some field."""
    return isinstance(value, dict) and any(map(np.isscalar, value.values()))


def _is_column(value: object) -> bool:
    if isinstance(value, list | tuple | range):
        return True
    is_table = any(hasattr(value, mark) for mark in ("column_names", "collect_schema", "columns"))
    if is_table or isinstance(value, str | os.PathLike | dict):
        return False
    return np.ndim(cast("ArrayLike", value)) == 1


def parse_manifest(argument: object) -> ManifestArgument:
    return ManifestArgument(*_data_and_name(argument))


def parse_aliases(argument: object) -> AliasArgument:
    return AliasArgument(*_data_and_name(argument))


def parse_members(argument: object) -> MembersArgument:
    """Read `PATH:COLUMN`, or in Python a `(table, column)` pair. An argument that exists as a path is a path."""
    match argument:
        case tuple([data, str(column)]):
            return MembersArgument(path_as_text(data), column_name(column))
        case tuple():
            raise AuditError("members takes a table, or a pair of a table and the column to join it on")
        case str() if not os.path.exists(argument) and (parts := _PATH_AND_COLUMN.fullmatch(argument)):
            return MembersArgument(parts[1], column_name(parts[2]))
    return MembersArgument(argument)


def parse_derivation(text: str) -> Derivation:
    match = _DERIVATION.fullmatch(text)
    if not match:
        raise AuditError(
            f"--derive {shortened(text)} is not NAME=COLUMN:REGEX", r"For example: --derive 'patient=file:^(p\d+)_'."
        )
    name = column_name(match[1])
    try:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            pattern = re.compile(match[3])
    except (re.error, ValueError, OverflowError, RecursionError) as error:
        raise AuditError(f"--derive {name}: its regular expression is not valid: {error}") from None
    return Derivation(name, column_name(match[2]), pattern)


def _data_and_name(argument: object) -> tuple[object, str | None]:
    """Read `NAME=PATH`, or in Python a `(name, table)` pair. An argument that exists as a path is a path."""
    match argument:
        case tuple([str(name), data]):
            return path_as_text(data), name
        case str() if not os.path.exists(argument):
            name, _, path = argument.partition("=")
            is_all_a_path = _LOOKS_LIKE_A_PATH.search(name) or ("/" in name and not os.path.exists(path))
            if name and path and not is_all_a_path:
                return path, name
    return argument, None


def are_the_same_manifests(first: tuple[ManifestArgument, ...], second: tuple[ManifestArgument, ...]) -> bool:
    """Tell whether two lists have the same paths, or the very same tables, for the same sides."""

    def identify(argument: ManifestArgument) -> tuple[object, str | None]:
        return argument.data if isinstance(argument.data, str) else id(argument.data), argument.side

    return list(map(identify, first)) == list(map(identify, second))


def parse_keep(keep: object) -> tuple[ManifestArgument, ...]:
    """Read what `split --keep` names."""
    arguments = tuple(map(parse_manifest, objects_in(as_manifests(keep))))
    if not arguments or any(isinstance(data, str) and not data.strip() for data, _ in arguments):
        raise AuditError("--keep is empty", "Name a manifest.")
    return arguments
