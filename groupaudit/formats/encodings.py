"""Arrow columns whose cells are not plain values: lists, records, JSON, and values that a library encodes.

Hugging Face stores a `ClassLabel` as positions in a list of names, and pandas stores a period as a count. The numbers
mean nothing without the schema, so two files may give one number two meanings. An audit reads them as they are shown.
"""

import json
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Column, TextArray
from groupaudit.arrays.bridge import (
    chunks_of,
    is_among,
    is_dictionary,
    is_list,
    is_valid,
    one_array,
    take,
    texts,
    to_numpy,
    with_elements_and_nulls,
)
from groupaudit.arrays.text import as_text, matching, replace_at
from groupaudit.errors import AuditError
from groupaudit.formats.documents.json_values import FieldPath, field_column, values_in
from groupaudit.model.names import ByName, Strings


def paths_in(field: pa.Field) -> Iterator[FieldPath]:
    """Yield the path of a column, and of every field of the records in it."""
    yield (field.name,)
    kind = field.type
    while is_list(kind):
        kind = kind.value_type
    if pa.types.is_struct(kind):
        for inner in kind:
            for path in paths_in(inner):
                yield (field.name, *path)


def descend(column: Column, path: FieldPath = ()) -> Column:
    """Return a column, or a field of its records, as an audit reads it.

    A list of records gives a list of that field. Arrow's JSON type is read as the same values are in a JSON file.
    """
    if is_json(column.type):
        return field_column(values_in(column), path)
    if not path:
        return column
    array = one_array(column)
    if is_list(array.type):
        return with_elements_and_nulls(array, descend(array.flatten(), path))
    if not pa.types.is_struct(array.type):
        raise AuditError(
            f"The records that hold {path[0]!r} are mixed with other values", "Give it a column of its own."
        )
    return descend(pc.struct_field(array, path[0]), path[1:])


def field_in(table: pa.Table, path: FieldPath) -> Column:
    """Do as `descend` does, along a path that starts with the name of a column."""
    return descend(table[path[0]], path[1:])


def is_json(kind: pa.DataType) -> bool:
    return isinstance(kind, pa.JsonType)


HUGGING_FACE_METADATA = b"huggingface"
_WHOLE_NUMBER = r"^-?[0-9]{1,18}$"
_STORED_AS_SHOWN = ("arrow.", "datasets.", "geoarrow.", "ray.")
"""The extension types of these libraries store the values themselves."""


class Encoding(NamedTuple):
    """How one column, or one field of its records, is stored."""

    name: str
    decode: Callable[[pa.Array], TextArray] | None
    """Turns stored values into text. It is None if the encoding is not understood."""
    class_names: Strings = ()
    parameters: bytes = b""


Encodings = Mapping[str, Encoding]
"""The encodings of a table, by the name of the column or of `column.field`. Most tables have none."""


def encodings_in(path: str, schema: pa.Schema) -> Encodings:
    """Find the encoded columns of the table at `path`."""
    try:
        note = json.loads((schema.metadata or {}).get(HUGGING_FACE_METADATA, b"{}"))
        features = note.get("info", {}).get("features") or {}
        return dict(found for field in schema for found in _encodings_of(field.name, field, features.get(field.name)))
    except (ValueError, AttributeError, KeyError, TypeError):
        raise AuditError(f"{path} describes its columns in a way that cannot be read", "Write it again.") from None


def decoded_field(cells: Column, name: str, encodings: Encodings) -> Column:
    """Give the cells of a column or field as their library shows them. What is not understood stays as it is."""
    if not any(f"{encoded}.".startswith(f"{name}.") for encoded in encodings):
        return cells
    if isinstance(cells, pa.ChunkedArray):
        return pa.chunked_array([decoded_field(chunk, name, encodings) for chunk in chunks_of(cells)])
    if is_dictionary(cells):
        return decoded_field(cells.dictionary, name, encodings).take(cells.indices)
    if is_list(cells.type):
        return with_elements_and_nulls(cells, decoded_field(cells.flatten(), name, encodings))
    if name not in encodings:
        names = cells.type.names
        fields = [
            decoded_field(values, f"{name}.{inner}", encodings)
            for inner, values in zip(names, cells.flatten(), strict=True)
        ]
        return pa.StructArray.from_arrays(fields, names, mask=cells.is_null())
    decode = encodings[name].decode
    return decode(getattr(cells, "storage", cells)) if decode else cells


def bare_class_label(path: str, column: str, name_lists: Collection[Strings]) -> Encoding:
    """Give the encoding of a plain column that other tables have as a ClassLabel, with these lists of names.

    It may hold names, or the positions that Hugging Face's `to_csv`, `to_json` and `to_pandas` write.
    """
    names, *other_lists = name_lists
    every_name = texts(list(chain(*name_lists)))
    is_clear = not other_lists and not matching(every_name, _WHOLE_NUMBER).any()
    class_count = max(map(len, name_lists))

    def decode(cells: pa.Array) -> TextArray:
        text = as_text(cells)
        strangers = np.flatnonzero(matching(text, _WHOLE_NUMBER) & ~is_among(text, every_name))
        positions = take(text, strangers).cast(pa.int64())
        if is_clear:
            text = replace_at(text, strangers, _class_names(column, every_name, positions).fill_null(""))
        elif len(strangers) and 0 <= to_numpy(positions).max() < class_count:
            raise AuditError(
                f"{path}: {column} seems to hold the positions of classes, which another table stores as a ClassLabel",
                "Save the classes' names in it, or save it as Parquet with its features.",
            )
        return pc.if_else(cells.is_valid(), text, pa.NA)

    return Encoding("ClassLabel", decode, class_names=names if is_clear else ())


def _encodings_of(name: str, field: pa.Field, feature: Any) -> Iterator[tuple[str, Encoding]]:
    """Yield the encodings of a field and of those inside it. `feature` is what Hugging Face says of it, if anything."""
    kind = field.type.value_type if is_dictionary(field) else field.type
    extension, parameters = _extension_of(kind, field.metadata or {})
    feature = _element_of(feature)
    if extension in ("pandas.period", "pandas.interval"):
        yield name, Encoding(extension, partial(_as_pandas_shows, json.loads(parameters)), parameters=parameters)
    elif extension and not extension.startswith(_STORED_AS_SHOWN):
        yield name, Encoding(extension, decode=None)
    elif is_list(kind):
        yield from _encodings_of(name, kind.value_field, feature)
    elif pa.types.is_struct(kind):
        for inner in kind:
            yield from _encodings_of(f"{name}.{inner.name}", inner, feature.get(inner.name))
    elif feature.get("_type") == "ClassLabel" and pa.types.is_integer(kind):
        names = tuple(map(str, feature["names"]))
        yield name, Encoding("ClassLabel", partial(_class_names, name, texts(names)), class_names=names)


def _extension_of(kind: pa.DataType, metadata: Mapping[bytes, bytes]) -> tuple[str, bytes]:
    """Give an extension type's name and parameters. Unless its library is loaded, they are in the field's metadata."""
    if isinstance(kind, pa.ExtensionType):
        return kind.extension_name, kind.__arrow_ext_serialize__()
    return metadata.get(b"ARROW:extension:name", b"").decode(), metadata.get(b"ARROW:extension:metadata", b"")


def _element_of(feature: Any) -> ByName:
    """Look through the lists around a feature."""
    if isinstance(feature, list):
        return _element_of(feature[0])
    if isinstance(feature, dict) and isinstance(feature.get("_type"), str) and "feature" in feature:
        return _element_of(feature["feature"])
    return feature or {}


def _class_names(column: str, names: TextArray, stored: pa.Array) -> TextArray:
    """Name each position. A negative one stands for no class: -1 for a withheld label, and -100 for padding."""
    positions = np.where(is_valid(stored), to_numpy(stored).astype(np.int64), -1)
    if positions.max(initial=-1) >= len(names):
        raise AuditError(f"{column} is a ClassLabel, and holds a number that has no name", "Save its names instead.")
    return take(names, positions)


def _as_pandas_shows(parameters: ByName, stored: pa.Array) -> TextArray:
    """Spell intervals, which are stored as pairs of ends, or else periods."""
    import pandas as pd

    if pa.types.is_struct(stored.type):
        left, right = (end.to_pandas() for end in stored.flatten())
        values = pd.arrays.IntervalArray.from_arrays(left, right, closed=parameters["closed"])
    else:
        values = pd.PeriodDtype(parameters["freq"]).__from_arrow__(stored)
    codes, distinct = pd.factorize(values)
    return take(texts(list(map(str, distinct))), codes)
