"""YAML, which takes the same shapes as JSON. Every scalar is text, and no object is ever constructed."""

import json
from collections import ChainMap
from itertools import takewhile
from typing import Any

import yaml

from groupaudit.errors import AuditError
from groupaudit.formats.documents.json_files import Document
from groupaudit.formats.documents.json_values import Json, Record, flattened, record_of
from groupaudit.formats.storage import limits
from groupaudit.formats.storage.content import FileContent
from groupaudit.formats.table import ReadOptions, Table

_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_PLAIN_KINDS = ("str", "int", "float", "bool", "null", "timestamp", "seq", "map", "python/tuple")
_PLAIN_TAGS = {None, "!", *(f"tag:yaml.org,2002:{kind}" for kind in _PLAIN_KINDS)}
_NOTHING = ("", "~", "null", "Null", "NULL", ".nan", ".NaN", ".NAN")
_MERGE_KEY = "<<"


def read_yaml(source: FileContent, options: ReadOptions) -> Table:
    """Read the one document in a file, or else a list of them."""
    try:
        documents = _Builder(source.path, source.text()).documents()
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise AuditError(f"{_place(source.path, mark)}: this is not valid YAML") from None
    if not documents:
        raise AuditError(f"{source.path} is empty")
    return Document(source.path, "YAML", documents[0] if len(documents) == 1 else documents)


class _Builder:
    """Turns a parser's events into lists, dicts and text. A loader would keep no watch on aliases."""

    def __init__(self, path: str, text: bytes) -> None:
        self._path = path
        self._events = yaml.parse(text, Loader=_PARSER)
        self._anchors: dict[str | None, Json] = {}
        self._limit = limits.ALIAS_ALLOWANCE + limits.MAX_ALIAS_RATIO * len(text)
        self._spelt_out = 0

    def documents(self) -> list[Json]:
        values = [self._value(event) for event in self._events if isinstance(event, yaml.NodeEvent)]
        return [value for value in values if value is not None]

    def _value(self, event: yaml.Event, *, is_key: bool = False) -> Json:
        """Build the value that starts with an event."""
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event)
        assert isinstance(event, yaml.ScalarEvent | yaml.CollectionStartEvent)
        if event.tag not in _PLAIN_TAGS:
            raise AuditError(
                f"{_place(self._path, event.start_mark)}: this is a tagged object, which is never constructed",
                "Save plain lists, as with yaml.safe_dump and array.tolist().",
            )
        if isinstance(event, yaml.ScalarEvent):
            value = event.value if is_key or event.style or event.value not in _NOTHING else None
        else:
            value = self._collection(event)
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _collection(self, start: yaml.Event) -> Json:
        inside = takewhile(lambda event: isinstance(event, yaml.NodeEvent), self._events)
        if isinstance(start, yaml.SequenceStartEvent):
            return list(map(self._value, inside))
        pairs = []
        for event in inside:
            key = self._value(event, is_key=True)
            if not isinstance(key, str):
                raise AuditError(
                    f"{_place(self._path, start.start_mark)}: a key here is a list or a mapping", "Make each key text."
                )
            pairs.append((key, self._value(next(inside))))
        return _merged(record_of(self._path, pairs))

    def _alias(self, event: yaml.AliasEvent) -> Json:
        """Give what an alias stands for. It is measured as JSON, since a few aliases can stand for a huge value."""
        if event.anchor not in self._anchors:
            raise AuditError(
                f"{_place(self._path, event.start_mark)}: this alias stands for nothing that is complete above it"
            )
        value = self._anchors[event.anchor]
        self._spelt_out += len(json.dumps(value))
        if self._spelt_out > self._limit:
            raise limits.too_large(self._path, self._limit, "Save it without aliases.")
        return value


def _place(path: str, mark: Any) -> str:
    """Name the file, and the line if the parser has marked one."""
    return f"{path}:{mark.line + 1}" if mark else path


def _merged(record: Record) -> Record:
    """Fill a mapping from those under its `<<` key. Its own entries win, and then those of the first."""
    defaults = flattened(record.get(_MERGE_KEY))
    if set(map(type, defaults)) != {dict}:
        return record
    del record[_MERGE_KEY]
    return dict(ChainMap(record, *defaults))
