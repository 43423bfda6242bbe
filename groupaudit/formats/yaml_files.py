"""YAML, which takes the same shapes as JSON. Every scalar is text, and no object is ever constructed."""

from collections import ChainMap
from collections.abc import Iterator
from typing import NamedTuple

import yaml

from groupaudit.errors import AuditError
from groupaudit.formats import limits
from groupaudit.formats.content import FileContent
from groupaudit.formats.json_cells import flattened
from groupaudit.formats.json_files import tables_in
from groupaudit.formats.json_parsing import Json, Record, record_of, too_deep
from groupaudit.formats.table import ReadOptions, Table

_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_PLAIN_KINDS = ("str", "int", "float", "bool", "null", "timestamp", "seq", "map", "python/tuple")
_PLAIN_TAGS = {None, "!", *(f"tag:yaml.org,2002:{kind}" for kind in _PLAIN_KINDS)}
_NOTHING = ("", "~", "null", "Null", "NULL", ".nan", ".NaN", ".NAN")
_MERGE_KEY = "<<"


class _Node(NamedTuple):
    value: Json
    size: int
    """How many values and characters it comes to, with every alias spelt out."""
    height: int = 0
    """How many levels of lists and mappings it has."""
    is_nothing: bool = False

    @property
    def cell(self) -> Json:
        """Its value anywhere but in a key."""
        return None if self.is_nothing else self.value


def read_yaml(source: FileContent, options: ReadOptions) -> list[Table]:
    text = source.text()
    try:
        documents = _Builder(source.path, yaml.parse(text, Loader=_PARSER), len(text)).documents()
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{source.path}:{mark.line + 1}" if mark else source.path
        raise AuditError(f"{where}: this is not valid YAML") from None
    if not documents:
        raise AuditError(f"{source.path} is empty")
    return tables_in(source.path, documents[0] if len(documents) == 1 else documents, options, notation="YAML")


class _Builder:
    """Turns a parser's events into lists, dicts and text. A loader would keep no watch on depth or on aliases."""

    def __init__(self, path: str, events: Iterator[yaml.Event], file_size: int) -> None:
        self._path = path
        self._events = events
        self._anchors: dict[str | None, _Node] = {}
        self._limit = limits.ALIAS_ALLOWANCE + limits.MAX_ALIAS_RATIO * file_size
        self._spelt_out = 0

    def documents(self) -> list[Json]:
        nodes = [self._node(event, depth=0) for event in self._events if isinstance(event, yaml.NodeEvent)]
        return [node.value for node in nodes if not node.is_nothing]

    def _node(self, event: yaml.Event, *, depth: int) -> _Node:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, depth=depth)
        assert isinstance(event, yaml.ScalarEvent | yaml.CollectionStartEvent)
        if event.tag not in _PLAIN_TAGS:
            raise AuditError(
                f"{self._where(event)}: this is a tagged object, which is never constructed",
                "Save plain lists, as with yaml.safe_dump and array.tolist().",
            )
        if isinstance(event, yaml.ScalarEvent):
            node = _Node(event.value, len(event.value) + 1, is_nothing=not event.style and event.value in _NOTHING)
        else:
            node = self._collection(event, depth=depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _collection(self, start: yaml.CollectionStartEvent, *, depth: int) -> _Node:
        if depth > limits.MAX_DEPTH:
            raise too_deep(self._path)
        nodes = []
        for event in self._events:
            if isinstance(event, yaml.CollectionEndEvent):
                break
            nodes.append(self._node(event, depth=depth))
        size = 1 + sum(node.size for node in nodes)
        height = 1 + max((node.height for node in nodes), default=0)
        if isinstance(start, yaml.SequenceStartEvent):
            return _Node([node.cell for node in nodes], size, height)
        keys = [node.value for node in nodes[::2]]
        if not all(isinstance(key, str) for key in keys):
            raise AuditError(f"{self._where(start)}: a key here is a list or a mapping", "Make each key text.")
        record = record_of(self._path, [(key, node.cell) for key, node in zip(keys, nodes[1::2], strict=True)])
        return _Node(_merged(record), size, height)

    def _alias(self, event: yaml.AliasEvent, *, depth: int) -> _Node:
        node = self._anchors.get(event.anchor)
        if node is None:
            raise AuditError(f"{self._where(event)}: this alias stands for nothing that is complete above it")
        if depth + node.height > limits.MAX_DEPTH:
            raise too_deep(self._path)
        self._spelt_out += node.size
        if self._spelt_out > self._limit:
            raise limits.too_large(self._path, self._limit, "Save it without aliases.")
        return node

    def _where(self, event: yaml.Event) -> str:
        return f"{self._path}:{event.start_mark.line + 1}" if event.start_mark else self._path


def _merged(record: Record) -> Record:
    """Fill a mapping from those under its `<<` key. Its own entries win, and then those of the first."""
    defaults = flattened([record.get(_MERGE_KEY)])
    if not all(isinstance(default, dict) for default in defaults):
        return record
    del record[_MERGE_KEY]
    return dict(ChainMap(record, *defaults))
