"""Hive partitions: folders such as `split=train/`, which stand for a column with one value."""

import os
from pathlib import PurePath
from urllib.parse import unquote

from groupaudit.arrays.text import as_text
from groupaudit.errors import AuditError
from groupaudit.formats.table import Table
from groupaudit.infer.vocabulary import SIDES, convention, role_of
from groupaudit.model.names import column_name

_NULL = "__HIVE_DEFAULT_PARTITION__"


def add_partitions(table: Table) -> None:
    """Give a freshly read table a text column for each partition in its path. Its own side column must agree."""
    for folder in PurePath(os.path.dirname(table.path)).parts:
        if "=" not in folder[1:]:
            continue
        name, text = map(unquote, folder.split("=", 1))
        if column_name(name) not in map(column_name, table.names):
            table.constants[name] = "" if text == _NULL else text
        elif convention(name, SIDES) and role_of(text):
            _refuse_other_sides(table, name, text)


def _refuse_other_sides(table: Table, column: str, side: str) -> None:
    for fetch in table.pieces(column_name(column)):
        roles = set(map(role_of, as_text(fetch()).unique().to_pylist()))
        if roles - {role_of(side), None}:
            raise AuditError(f"{table.path}: its column {column!r} contradicts its folder", "Mend one of them.")
