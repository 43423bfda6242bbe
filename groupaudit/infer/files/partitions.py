"""Hive partitions: folders such as `split=train/`, which stand for a column with one value."""

import os
from collections.abc import Collection
from urllib.parse import unquote

from groupaudit.arrays.text import as_text
from groupaudit.errors import AuditError
from groupaudit.formats.table import ReadOptions, Table
from groupaudit.infer.words import SIDES, convention, role_of
from groupaudit.model.names import column_name

_NULL = "__HIVE_DEFAULT_PARTITION__"


def add_partitions(tables: list[Table], options: ReadOptions, *, above_all: Collection[str]) -> list[Table]:
    """Give freshly read tables a text column for each partition in their path. A table's own side column must agree.

    A folder that is `above_all` the inputs, such as /home/user=ann, counts only if it is a side or an option names it.
    """
    for table in tables:
        partitions = [folder for folder in os.path.dirname(table.path).split(os.sep) if "=" in folder[1:]]
        for folder in partitions:
            name, text = map(unquote, folder.split("=", 1))
            is_side = convention(name, SIDES) is not None and role_of(text) is not None
            if folder in above_all and not is_side and not options.mentions(name):
                continue
            if column_name(name) not in map(column_name, table.names):
                table.constants[name] = "" if text == _NULL else text
            elif is_side:
                _refuse_other_sides(table, name, text)
    return tables


def _refuse_other_sides(table: Table, column: str, side: str) -> None:
    for fetch in table.pieces(column_name(column)):
        roles = set(map(role_of, as_text(fetch()).unique().to_pylist()))
        if roles - {role_of(side), None}:
            raise AuditError(f"{table.path}: its column {column!r} contradicts its folder", "Mend one of them.")
