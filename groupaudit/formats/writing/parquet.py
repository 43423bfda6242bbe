"""Write a Parquet file, with the Arrow metadata of the inputs that it is made from."""

import json
from collections import Counter
from collections.abc import Sequence

import pyarrow as pa
from pyarrow import parquet

from groupaudit.formats.table import Columns, Table
from groupaudit.formats.typed.arrow_tables import PANDAS_METADATA, UNNAMED_INDEX, pandas_metadata, range_heading
from groupaudit.formats.typed.parquet_files import CLAIM_METADATA

_NEVER_COPIED = {
    CLAIM_METADATA,
    PANDAS_METADATA,
    # These list the columns. Their programs would trust them over the file, and so miss the new one.
    b"org.apache.spark.sql.parquet.row.metadata",
    b"parquet.avro.schema",
    b"avro.schema",
    b"parquet.proto.descriptor",
    b"iceberg.schema",
}
_TEXT_TYPES = {pa.string(), pa.large_string()}
_TYPE_LEFT_TO_THE_FILE = {"pandas_type": "object", "numpy_type": "object", "metadata": None}


def write_parquet(path: str, columns: Columns, claim: bytes | None, sources: Sequence[Table]) -> None:
    """Write the columns, with the claim and whatever the schemas of the `sources` say that is still true."""
    saved = list(filter(None, (source.saved_schema() for source in sources)))
    notes = {(field.name, field.type): field.metadata for schema in reversed(saved) for field in schema}
    fields = [pa.field(heading, cells.type, metadata=notes.get((heading, cells.type))) for heading, cells in columns]

    # An entry on which the inputs differ describes a part of the rows, and would be false of the whole.
    entries = dict.fromkeys(entry for schema in saved for entry in (schema.metadata or {}).items())
    versions = Counter(key for key, _ in entries)
    metadata = {key: value for key, value in entries if versions[key] == 1 and key not in _NEVER_COPIED}
    from_pandas = list(filter(pandas_metadata, saved))
    if from_pandas:
        metadata[PANDAS_METADATA] = _for_pandas(from_pandas[0], columns)
    if claim:
        metadata[CLAIM_METADATA] = claim
    parquet.write_table(
        pa.Table.from_arrays([cells for _, cells in columns], schema=pa.schema(fields, metadata or None)), path
    )


def _for_pandas(saved: pa.Schema, columns: Columns) -> str:
    """Give pandas' metadata, with its index and its types for the columns that have not changed."""
    metadata = pandas_metadata(saved)
    written = {heading: cells.type for heading, cells in columns}
    unchanged = {field.name for field in saved if {field.type, written.get(field.name)} in ({field.type}, _TEXT_TYPES)}
    entries = {entry.get("field_name", entry["name"]): entry for entry in metadata.get("columns", [])}
    kept = {heading: entry for heading, entry in entries.items() if heading in unchanged}

    index = []
    for level in metadata.get("index_columns", []):
        heading = range_heading(level, saved) if isinstance(level, dict) else level
        if heading in written:
            index.append(heading)
            name = None if heading == UNNAMED_INDEX else heading
            kept.setdefault(heading, {"name": name, "field_name": heading, **_TYPE_LEFT_TO_THE_FILE})

    # The new column's name is text, so the other names can no longer be numbers or tuples.
    name_levels = metadata.get("column_indexes", [])
    if [level.get("pandas_type") for level in name_levels] != ["unicode"]:
        name_levels = []
    return json.dumps({**metadata, "columns": [*kept.values()], "index_columns": index, "column_indexes": name_levels})
