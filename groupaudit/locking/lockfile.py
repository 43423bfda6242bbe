"""Write a lock as JSON, and read one of any version back.

The format can grow without a new version. A further entry in `columns` names a further kind of column, and a
reader that meets more than it can compare asks to be upgraded.
"""

import json
import re
from typing import TypeVar

from groupaudit.errors import AuditError
from groupaudit.locking.lock import (
    DIGEST_LENGTH,
    FIRST_VERSION,
    LOCK_VERSION,
    PLAIN_SIDES,
    ROWS,
    Lock,
    LockedColumns,
    LockedRows,
    LockedSplit,
)

_Value = TypeVar("_Value")
_Object = dict[str, object]

_DIGEST = re.compile(f"[0-9a-f]{{{DIGEST_LENGTH}}}")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_COLUMN_ENTRIES = frozenset(["id", "key", "aliases", "label", "time", "time_end"])
_OPTIONAL_ENTRIES = frozenset(["content", "exact", "files"])
_TYPE_NAMES = {dict: "an object", list: "a list", str: "text", int: "a whole number", bool: "true or false"}


class _MalformedError(Exception):
    """The file breaks the format. The message says where, and quotes nothing from the file."""


class _TooNewError(Exception):
    """The file asks for more than this version can compare. The message says what."""


def lock_as_text(lock: Lock) -> str:
    columns = lock.columns
    entries = {
        "id": columns.ids,
        "key": columns.keys,
        "aliases": columns.aliases,
        "label": columns.labels,
        "time": columns.time,
        "time_end": columns.time_end,
    }
    if columns.content or columns.files:
        entries |= {"content": columns.content, "exact": columns.exact, "files": columns.files}
    splits = [split_as_json(split) for split in lock.splits]
    document = {"lock_version": lock.version, "splits": splits, "columns": entries}
    return json.dumps(document, indent=1) + "\n"


def split_as_json(split: LockedSplit) -> _Object:
    sides = {name: side._asdict() for name, side in split.sides.items()}
    return {**split.whole._asdict(), "sides": sides}


def read_lock(path: str) -> Lock:
    """Read a lock file, and check every field of it."""
    try:
        return _parse_lock(_load_json(path))
    except OSError as error:
        raise AuditError(f"{path} could not be read: {error.strerror}", "Write it with `groupaudit lock`.") from error
    except _TooNewError as error:
        raise AuditError(f"{path} {error}", "Upgrade groupaudit.") from None
    except _MalformedError as error:
        raise AuditError(
            f"{path} is not a lock file: {error}", "Restore it, or write it with `groupaudit lock`."
        ) from None


def _load_json(path: str) -> object:
    try:
        with open(path, encoding="utf-8-sig") as file:
            return json.load(file)
    except (ValueError, RecursionError):
        raise _MalformedError("it is not JSON") from None


def _parse_lock(value: object) -> Lock:
    document = _typed(value, dict, "the whole")
    version = _positive(document.get("lock_version"), "lock_version")
    if version > LOCK_VERSION:
        raise _TooNewError(f"is a version {version} lock file")

    columns = _parse_columns(document.get("columns"), version)
    entries = _typed(document.get("splits"), list, "splits")
    _require(len(entries) > 0, "it has no splits")
    splits = tuple(_parse_split(entry, f"split {number}") for number, entry in enumerate(entries, 1))

    facets = splits[0].whole.digests.keys()
    for split in splits:
        for part in (split.whole, *split.sides.values()):
            _require(part.digests.keys() == facets, "its splits and sides do not all have the same digests")
    return Lock(version, splits, columns)


def _parse_columns(value: object, version: int) -> LockedColumns:
    entries = _typed(value, dict, "columns")
    for name in sorted(_COLUMN_ENTRIES):
        _require(name in entries, f"columns.{name} is missing")
    if entries.keys() - _OPTIONAL_ENTRIES != _COLUMN_ENTRIES:
        raise _TooNewError("covers a kind of column that this version does not know")

    columns = LockedColumns(
        ids=tuple(_names(parts, "an entry of columns.id") for parts in _typed(entries["id"], list, "columns.id")),
        keys=_names(entries["key"], "columns.key"),
        aliases=_typed(entries["aliases"], bool, "columns.aliases"),
        labels=_parse_labels(entries["label"], version),
        time=_optional_name(entries["time"], "columns.time"),
        time_end=_optional_name(entries["time_end"], "columns.time_end"),
        content=_names(entries.get("content", []), "columns.content"),
        exact=_typed(entries.get("exact", False), bool, "columns.exact"),
        files=_names(entries.get("files", []), "columns.files"),
    )
    _require(all(columns.ids), "an entry of columns.id is empty")
    _require(columns.time is not None or columns.time_end is None, "columns has a time_end and no time")
    return columns


def _parse_labels(value: object, version: int) -> tuple[str, ...]:
    if version != FIRST_VERSION:
        return _names(value, "columns.label")
    if value is None:
        return ()
    return (_name(value, "columns.label"),)


def _parse_split(value: object, where: str) -> LockedSplit:
    entry = _typed(value, dict, where)
    whole = _parse_rows(entry, where)
    sides = {}
    for name, side in _typed(entry.get("sides"), dict, f"`sides` in {where}").items():
        _require(name in PLAIN_SIDES or _is_digest(name), f"a side of {where} is named by no usual word or digest")
        sides[name] = _parse_rows(side, f"a side of {where}")
    _require(sum(side.rows for side in sides.values()) == whole.rows, f"the sides of {where} do not add up to its rows")
    return LockedSplit(whole, sides)


def _parse_rows(value: object, where: str) -> LockedRows:
    entry = _typed(value, dict, where)
    rows = _positive(entry.get("rows"), f"`rows` in {where}")
    digests = _typed(entry.get("digests"), dict, f"`digests` in {where}")
    _require(ROWS in digests, f"{where} has no digest of its rows")
    for facet, digest in digests.items():
        _name(facet, f"the name of a digest in {where}")
        _require(_is_digest(digest), f"a digest in {where} is not {DIGEST_LENGTH} hexadecimal digits")
    return LockedRows(rows, digests)


def _is_digest(value: object) -> bool:
    return isinstance(value, str) and _DIGEST.fullmatch(value) is not None


def _names(value: object, where: str) -> tuple[str, ...]:
    return tuple(_name(name, f"a name in {where}") for name in _typed(value, list, where))


def _optional_name(value: object, where: str) -> str | None:
    if value is None:
        return None
    return _name(value, where)


def _name(value: object, where: str) -> str:
    name = _typed(value, str, where)
    _require(bool(name.strip()) and not _LONE_SURROGATE.search(name), f"{where} is blank or is not valid text")
    return name


def _positive(value: object, where: str) -> int:
    number = _typed(value, int, where)
    _require(number > 0, f"{where} must be 1 or more")
    return number


def _typed(value: object, kind: type[_Value], where: str) -> _Value:
    """Give the value if it has exactly this type, so that true does not pass for the number 1."""
    if type(value) is not kind:
        raise _MalformedError(f"{where} must be {_TYPE_NAMES[kind]}")
    return value


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise _MalformedError(fault)
