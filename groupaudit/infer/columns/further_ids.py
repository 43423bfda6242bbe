"""Columns such as `image_path` and `uuid`, which stand in for the row id of a manifest that has no usual one.

They join nothing, and they count as row ids only where their values recur. So a clean split is read as if they
were not there.
"""

import re
from collections.abc import Sequence

from groupaudit.build.tables import Derived, TableStack
from groupaudit.infer.words import joined_name
from groupaudit.model.names import is_unnamed

POOLED_ID = "@id"
"""The made column that holds each table's own row id, where the tables name it differently."""

_EXAMPLE = r"(?:image|img|audio|wav|clip|recording|sample|utt|utterance|example|file)"
_PATH = re.compile(rf"(?:{_EXAMPLE}|full|rel|relative)(?:file)?(?:path|file|url)")
_NAME = re.compile(rf"{_EXAMPLE}(?:(?:file)?name|uu?id|id)|uuid|guid|fname|utt|wav")


def is_named_like_a_path(column: str) -> bool:
    """Accept the path of the example itself, but not `noise_path` or `mask_path`."""
    return _PATH.fullmatch(joined_name(column)) is not None


def further_id_names(manifest: TableStack, unused: Sequence[str]) -> list[str]:
    """Neither a record nor its field is an id: the `image.path` of a saved image is often a bare name that recurs."""
    columns = [column for column in unused if "." not in column]
    named = [column for column in columns if is_named_like_a_path(column) or _NAME.fullmatch(joined_name(column))]
    records = {column.rpartition(".")[0] for column in manifest.columns}
    return [column for column in named if manifest.has(column) and column not in records]


def with_pooled_id(manifest: TableStack, names: Sequence[str]) -> TableStack:
    """Copy into one column the ids that only some tables have, as with `image` in train and `filename` in test."""
    partial = [name for name in names if not is_unnamed(name) and not manifest.has_throughout(name)]
    partial.sort(key=lambda name: name == "id")  # A file's name is likelier to be in every table.
    own_names = [next(filter(source.has, partial), None) for source in manifest.inputs]
    if len(set(filter(None, own_names))) < 2:
        return manifest
    inputs = [
        source.with_column(POOLED_ID, Derived(name)) if name else source
        for source, name in zip(manifest.inputs, own_names, strict=True)
    ]
    return TableStack(tuple(inputs))
