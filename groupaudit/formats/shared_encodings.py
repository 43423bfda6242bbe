"""Tables that are read together, and that may each store one column in another way."""

from collections.abc import Sequence
from itertools import product

from groupaudit.formats.encodings import HUGGING_FACE_METADATA, bare_class_label
from groupaudit.formats.table import Table
from groupaudit.model.names import column_name


def lend_class_names(tables: Sequence[Table]) -> None:
    """Let a table that has a ClassLabel's column, but not its description, be read by the others' names."""
    name_lists: dict[str, set[tuple[str, ...]]] = {}
    for table in tables:
        for heading, encoding in table.encodings.items():
            if encoding.class_names:
                name_lists.setdefault(column_name(heading), set()).add(encoding.class_names)
    for (column, names), table in product(name_lists.items(), tables):
        if column in map(column_name, table.names) and table.encoding_of(column) is None:
            table.encodings = {**table.encodings, table.heading(column): bare_class_label(table.path, column, names)}


def share_encodings(tables: Sequence[Table]) -> bool:
    """Tell whether a stored cell means the same in all of these tables, so that it can be written as it is."""
    if not any(table.encodings for table in tables):
        return True
    descriptions = set()
    for table in tables:
        schema = table.saved_schema()
        features = (schema.metadata or {}).get(HUGGING_FACE_METADATA) if schema else None
        descriptions.add(
            (features, *((name, encoding.parameters) for name, encoding in sorted(table.encodings.items())))
        )
    return len(descriptions) == 1
