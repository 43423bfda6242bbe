"""Check one option's value, and bring it to the type that Settings holds."""

import os
from datetime import timedelta
from numbers import Real

from groupaudit.errors import AuditError
from groupaudit.spec.options import OPTIONS, Kind, dashed
from groupaudit.wording import did_you_mean

_PATH_OPTIONS = ("lock", "baseline", "config", "report")
NAME_LISTS = ("columns", "members_columns")


def coerce(name: str, value: object, where: str) -> object:
    """Give the value as Settings holds it. `where` names its origin in errors."""
    if name not in OPTIONS:
        hint = did_you_mean(dashed(name), map(dashed, OPTIONS))
        raise AuditError(f"{where}: unknown setting {dashed(name)!r}", hint.strip())
    option = OPTIONS[name]
    if option.kind is Kind.FLAG:
        if not isinstance(value, bool):
            raise AuditError(f"{where}: {name} must be true or false")
        return value
    if option.kind is Kind.OBJECTS:
        return tuple(map(path_as_text, _objects(value)))
    if option.kind is Kind.TEXTS:
        return tuple(_text(name, item, where) for item in _items(value))
    if name in NAME_LISTS and isinstance(value, list | tuple):
        value = ",".join(map(str, value))
    if option.choices and value not in option.choices:
        raise AuditError(f"{where}: {name} must be one of {', '.join(option.choices)}")
    return _text(name, value, where)


def path_as_text(value: object) -> object:
    """Turn a Path into text, and leave anything else as it is."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value


def _items(value: object) -> list[object]:
    if isinstance(value, list | tuple):
        return list(value)
    return [value]


def _objects(value: object) -> list[object]:
    """A tuple that mixes text with a table, such as `(frame, "speaker")`, is one item and not two."""
    if isinstance(value, tuple):
        is_text = {isinstance(item, str | os.PathLike) for item in value}
        if is_text == {True, False}:
            return [value]
    return _items(value)


def _text(name: str, value: object, where: str) -> str:
    if isinstance(value, timedelta):
        return f"{value.total_seconds():.6f}s"
    if isinstance(value, bool) or not isinstance(value, str | Real | os.PathLike):
        raise AuditError(f"{where}: {name} takes text, not a {type(value).__name__}")
    text = str(value)
    if name != "na" and not text.strip():  # an unset shell variable must not switch a check off
        raise AuditError(f"{where}: {dashed(name)} is empty")
    if name in _PATH_OPTIONS:
        return text
    # Under an ASCII locale, other characters arrive as raw bytes.
    return text.encode(errors="surrogateescape").decode(errors="replace")
