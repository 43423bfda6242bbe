"""What a lock holds, and its stored form: JSON, of any version.

A facet is one thing that is known of every row: its id, its identities of a key, its label.

The format can grow without a new version. A further entry in `columns` names a further kind of column, and a reader
that meets more than it can compare asks to be upgraded.
"""

import hashlib
import json
import re
from collections.abc import Sequence
from typing import NamedTuple, TypedDict

from groupaudit.errors import AuditError
from groupaudit.model.names import USUAL_SIDES, ByName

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
_DIGEST = re.compile(f"[0-9a-f]{{{_DIGEST_LENGTH}}}")
_CONTENT_ENTRIES: ByName = {"content": [], "exact": False, "files": []}
"""The entries of `columns` that an older lock may lack, if it covers no content and no files."""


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
    frozen: Sequence[str] = ()
    """The stored names of the only sides that are locked. If there are none, every side is."""


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:_DIGEST_LENGTH]


def lock_as_text(splits: list[LockedSplit], columns: LockedColumns, frozen: Sequence[str]) -> str:
    """Write a lock of the newest version."""
    fields = {"lock_version": LOCK_VERSION, "frozen": frozen, "splits": splits, "columns": columns._asdict()}
    return json.dumps(fields, indent=1) + "\n"


def read_lock(path: str) -> Lock:
    """Read a lock file, and check every field of it. No error quotes anything from the file."""
    from_a_later_version = AuditError(f"{path} was written by a later version of groupaudit", "Upgrade groupaudit.")
    try:
        with open(path, encoding="utf-8-sig") as file:
            document = json.load(file)
        version = document["lock_version"]
        _require(type(version) is int and version >= FIRST_VERSION)
        if version > LOCK_VERSION:
            raise from_a_later_version
        entries = _CONTENT_ENTRIES | document["columns"]
        if entries.keys() > set(LockedColumns._fields):
            raise from_a_later_version
        if version == FIRST_VERSION:  # It has one label or none, and no list.
            entries["label"] = [] if entries["label"] is None else [entries["label"]]
        locked = Lock(version, document["splits"], LockedColumns(**entries), document.get("frozen", []))
        _check_fields(locked)
    except OSError as error:
        raise AuditError(f"{path} could not be read: {error.strerror}", "Write it with `groupaudit lock`.") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise AuditError(
            f"{path} is not a lock file: it is not JSON, or a field is missing or damaged",
            "Restore it, or write it with `groupaudit lock`.",
        ) from None
    return locked


def _check_fields(locked: Lock) -> None:
    """Raise if a field is not as `lock` writes it. One that is missing, or of a wrong type, raises when it is used."""
    columns = locked.columns
    facets = locked.splits[0]["digests"].keys()
    times = [name for name in (columns.time, columns.time_end) if name is not None]
    named_columns = (*columns.id, columns.key, columns.label, columns.content, columns.files, times)
    for names in (*named_columns, list(facets), locked.frozen):
        _require(isinstance(names, list) and all(name.strip().encode() for name in names))  # valid text, not blank
    _require(isinstance(columns.id, list) and all(columns.id))
    _require(type(columns.aliases) is type(columns.exact) is bool)
    _require(columns.time or not columns.time_end)
    _require(ROWS in facets and any(split["sides"] for split in locked.splits))
    for split in locked.splits:
        sides = split["sides"]
        _require(split.keys() == LockedSplit.__required_keys__)
        _require(all(side.keys() == LockedRows.__required_keys__ for side in sides.values()))
        _require(sum(side["rows"] for side in sides.values()) == split["rows"])
        _require(all(map(_DIGEST.fullmatch, sides.keys() - PLAIN_SIDES)))
        for part in (split, *sides.values()):
            _require(type(part["rows"]) is int and (part["rows"] > 0 or locked.frozen))
            _require(part["digests"].keys() == facets and all(map(_DIGEST.fullmatch, part["digests"].values())))


def _require(holds: object) -> None:
    if not holds:
        raise ValueError
