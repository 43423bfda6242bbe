"""Objects that stand for a table on disk: a Hugging Face `Dataset` and a `pyarrow.dataset`."""

import sys
from typing import Any

from groupaudit.arrays import Column
from groupaudit.errors import AuditError
from groupaudit.formats.arrow_tables import ArrowTable
from groupaudit.formats.table import ReadOptions, Table


def read_data_set(data: Any, options: ReadOptions, name: str) -> Table | None:
    """Return a table that reads only the columns in use, or None if this is no such object."""
    if _is_instance(data, "datasets", "Dataset"):
        return _read_hugging_face(data, options, name)
    if _is_instance(data, "datasets", "IterableDataset"):
        raise AuditError(f"{name} is a streaming Dataset", "Load it without streaming=True.")
    if _is_instance(data, "pyarrow.dataset", "Dataset"):
        return _read_arrow_data_set(data, options, name)
    return None


def _is_instance(data: object, module: str, class_name: str) -> bool:
    """Test for a class without importing its library. If that is not imported yet, it has made no object."""
    return isinstance(data, getattr(sys.modules.get(module), class_name, ()))


def _read_hugging_face(data: Any, options: ReadOptions, name: str) -> Table:
    """A filtered or shuffled Dataset keeps all its rows in `data`, and the positions of those that count in `_indices`.

    The public way to those rows fetches them one by one, and takes hundreds of times as long.
    """
    chosen = None if data._indices is None else data._indices.column(0)
    return ArrowTable(
        name, "Hugging Face Dataset", data.data.schema, len(data), data.data.column, options, chosen=chosen
    )


def _read_arrow_data_set(data: Any, options: ReadOptions, name: str) -> Table:
    def read(position: int) -> Column:
        return data.to_table(columns=[data.schema.names[position]]).column(0)

    return ArrowTable(name, "Arrow dataset", data.schema, data.count_rows(), read, options)
