"""Carry the inputs' Arrow metadata over to the Parquet file that is made from them."""

import json
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from groupaudit.formats.columnar import CLAIM_METADATA
from groupaudit.formats.pandas_index import PANDAS_METADATA, UNNAMED_INDEX, pandas_metadata, range_heading
from groupaudit.formats.table import Columns

_LISTS_OF_COLUMNS = {
    b"org.apache.spark.sql.parquet.row.metadata",
    b"parquet.avro.schema",
    b"avro.schema",
    b"parquet.proto.descriptor",
    b"iceberg.schema",
}
"""Their programs would trust these over the file, and so miss the new column."""


def schema_for(columns: Columns, saved: Sequence[pa.Schema], claim: bytes | None) -> pa.Schema:
    """Describe these columns, with the claim and whatever the `saved` schemas say that is still true."""
    saved_fields = {(field.name, field.type): field for schema in reversed(saved) for field in schema}
    fields = []
    for heading, cells in columns:
        saved_field = saved_fields.get((heading, cells.type))
        fields.append(pa.field(heading, cells.type, metadata=saved_field.metadata if saved_field else None))

    metadata = _agreed_metadata(saved)
    from_pandas = [schema for schema in saved if pandas_metadata(schema)]
    if from_pandas:
        metadata[PANDAS_METADATA] = json.dumps(_for_pandas(from_pandas[0], fields)).encode()
    if claim:
        metadata[CLAIM_METADATA] = claim
    return pa.schema(fields, metadata or None)


def _agreed_metadata(saved: Sequence[pa.Schema]) -> dict[bytes, bytes]:
    """An entry on which the inputs differ describes a part of the rows, and would be false of the whole."""
    values: dict[bytes, set[bytes]] = {}
    for schema in saved:
        for key, value in (schema.metadata or {}).items():
            values.setdefault(key, set()).add(value)
    left_out = {CLAIM_METADATA, PANDAS_METADATA, *_LISTS_OF_COLUMNS}
    return {key: found.pop() for key, found in values.items() if len(found) == 1 and key not in left_out}


def _for_pandas(saved: pa.Schema, fields: list[pa.Field]) -> dict[str, Any]:
    """Keep pandas' index, and its types for the columns that have not changed."""
    metadata = pandas_metadata(saved)
    written = {field.name: field.type for field in fields}
    unchanged = {field.name for field in saved if _stored_alike(field.type, written.get(field.name))}
    entries = {entry.get("field_name", entry["name"]): entry for entry in metadata.get("columns", [])}
    kept = {heading: entry for heading, entry in entries.items() if heading in unchanged}

    index = []
    for level in metadata.get("index_columns", []):
        heading = range_heading(level, saved) if isinstance(level, dict) else level
        if heading in written:
            index.append(heading)
            kept.setdefault(heading, _plain_index_entry(heading))

    # The new column's name is text, so the other names can no longer be numbers or tuples.
    levels_of_names = metadata.get("column_indexes", [])
    if [level.get("pandas_type") for level in levels_of_names] != ["unicode"]:
        levels_of_names = []
    return {**metadata, "columns": list(kept.values()), "index_columns": index, "column_indexes": levels_of_names}


def _stored_alike(saved: pa.DataType, written: pa.DataType | None) -> bool:
    return bool(saved == written) or {saved, written} == {pa.string(), pa.large_string()}


def _plain_index_entry(heading: str) -> dict[str, str | None]:
    """Describe an index to pandas, and leave its type to the file."""
    name = None if heading == UNNAMED_INDEX else heading
    return {"name": name, "field_name": heading, "pandas_type": "object", "numpy_type": "object", "metadata": None}
