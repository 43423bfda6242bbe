"""What a lock holds, and its stored form: JSON, of any version.

A facet is one thing that is known of every row: its id, its identities of a key, its label.

The format can grow without a new version. A further entry in `columns` names a further kind of column, and a reader
that meets more than it can compare asks to be upgraded.
"""

import hashlib
import json
import re
from typing import Any, NamedTuple, TypedDict, TypeVar

from groupaudit.errors import AuditError
from groupaudit.model.names import USUAL_SIDES

LOCK_VERSION = 3
FIRST_VERSION_THAT_DECODES = 3
"""Earlier versions cover the numbers that a ClassLabel or a period is stored as."""
FIRST_VERSION = 1

ROWS = "rows"
COMBINATIONS = "combinations of identities"

UNPLACED = ("excluded", "unassigned")
"""The rows that are on no side count as two more sides."""
PLAIN_SIDES = USUAL_SIDES.union(UNPLACED)
"""The sides whose names a lock stores as they are."""

_DIGEST_LENGTH = 16
_DIGEST = f"[0-9a-f]{{{_DIGEST_LENGTH}}}"
_LONE_SURROGATE = "[\ud800-\udfff]"
_CONTENT_ENTRIES: dict[str, Any] = {"content": [], "exact": False, "files": []}
"""The entries of `columns` that a lock leaves out if it covers no content and no files."""
_Value = TypeVar("_Value")


class LockedRows(TypedDict):
    """How many rows there are in a side or a split, and a digest for each of their facets."""

    rows: int
    digests: dict[str, str]


class LockedSplit(LockedRows):
    sides: dict[str, LockedRows]
    """The sides that have rows, by their stored names."""


class LockedColumns(NamedTuple):
    """The columns that the digests are of, by their stored names. Under any claim, `check` compares these."""

    id: list[list[str]]
    key: list[str]
    """Each key as `--key` would take it."""
    aliases: bool
    """True if alias tables were applied to the keys."""
    label: list[str]
    time: str | None
    time_end: str | None
    content: list[str]
    exact: bool
    """True if the content was compared as it is written."""
    files: list[str]
    """The columns that name files. Where the files are is no part of a lock."""


class Lock(NamedTuple):
    version: int
    splits: list[LockedSplit]
    columns: LockedColumns


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:_DIGEST_LENGTH]


def lock_as_text(splits: list[LockedSplit], columns: LockedColumns) -> str:
    """Write a lock of the newest version."""
    entries = columns._asdict()
    if not columns.content and not columns.files:
        for name in _CONTENT_ENTRIES:
            del entries[name]
    return json.dumps({"lock_version": LOCK_VERSION, "splits": splits, "columns": entries}, indent=1) + "\n"


def read_lock(path: str) -> Lock:
    """Read a lock file, and check every field of it. A fault is a ValueError, which quotes nothing from the file."""
    try:
        with open(path, encoding="utf-8-sig") as file:
            document = json.load(file)
        version = _field(document, "lock_version", int)
        _require(version >= FIRST_VERSION, "lock_version must be 1 or more")
        if version > LOCK_VERSION:
            raise AuditError(f"{path} is a version {version} lock file", "Upgrade groupaudit.")
        entries = _CONTENT_ENTRIES | _field(document, "columns", dict)
        _require(entries.keys() >= set(LockedColumns._fields), "an entry of `columns` is missing")
        if entries.keys() - LockedColumns._fields:
            raise AuditError(f"{path} covers a kind of column that this version does not know", "Upgrade groupaudit.")
        if version == FIRST_VERSION:  # It has one label or none, and no list.
            entries["label"] = [] if entries["label"] is None else [entries["label"]]
        return Lock(version, _parse_splits(_field(document, "splits", list)), _checked(LockedColumns(**entries)))
    except OSError as error:
        raise AuditError(f"{path} could not be read: {error.strerror}", "Write it with `groupaudit lock`.") from error
    except (ValueError, RecursionError) as error:
        raise AuditError(
            f"{path} is not a lock file: {error}", "Restore it, or write it with `groupaudit lock`."
        ) from None


def _checked(columns: LockedColumns) -> LockedColumns:
    """Check the types of entries that are as the file has them."""
    _require(isinstance(columns.id, list) and all(columns.id), "columns.id is no list, or has an empty entry")
    times = [name for name in (columns.time, columns.time_end) if name is not None]
    lists = [*columns.id, columns.key, columns.label, columns.content, columns.files, times]
    _require(all(map(_are_names, lists)), "the name of a column is blank, or is not valid text in a list")
    _require(type(columns.aliases) is type(columns.exact) is bool, "`aliases` and `exact` must be true or false")
    _require(columns.time or not columns.time_end, "columns has a time_end and no time")
    return columns


def _parse_splits(entries: list[object]) -> list[LockedSplit]:
    _require(entries, "it has no splits")
    facets = _field(entries[0], "digests", dict).keys()
    _require(ROWS in facets and _are_names(list(facets)), "it has no digest of its rows, or one with no valid name")

    def parse_rows(entry: object) -> LockedRows:
        rows = _field(entry, "rows", int)
        digests = _field(entry, "digests", dict)
        _require(rows > 0, "a split or a side has no rows")
        _require(digests.keys() == facets, "its splits and sides do not all have the same digests")
        _require(all(map(_is_digest, digests.values())), f"a digest is not {_DIGEST_LENGTH} hexadecimal digits")
        return {"rows": rows, "digests": digests}

    splits: list[LockedSplit] = []
    for entry in entries:
        whole = parse_rows(entry)
        sides = {name: parse_rows(side) for name, side in _field(entry, "sides", dict).items()}
        _require(all(map(_is_digest, sides.keys() - PLAIN_SIDES)), "a side is named by no usual word or digest")
        _require(sum(side["rows"] for side in sides.values()) == whole["rows"], "the sides do not add up to the rows")
        splits.append({**whole, "sides": sides})
    return splits


def _is_digest(value: object) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(_DIGEST, value))


def _are_names(value: object) -> bool:
    return isinstance(value, list) and all(map(_is_name, value))


def _is_name(value: object) -> bool:
    return isinstance(value, str) and value.strip() != "" and not re.search(_LONE_SURROGATE, value)


def _field(entry: object, name: str, kind: type[_Value]) -> _Value:
    """Give a field of a JSON object. It must have exactly this type, so that true does not pass for the number 1."""
    value = entry.get(name) if isinstance(entry, dict) else None
    if type(value) is not kind:
        raise ValueError(f"`{name}` is missing, or has the wrong type")
    return value


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise ValueError(fault)
