"""The keys and the labels that `split` and `repair` record in a Parquet file. This is a stored format."""

import json
import os
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from groupaudit.errors import AuditError
from groupaudit.formats.table import Table
from groupaudit.model.names import without_repeats

RECORDED = "the Parquet file records it"
"""The evidence for a key or a label that was read from a record."""
_FIRST_VERSION = 1
_VERSION_WITH_CONTENT = 2


class RecordedClaim(NamedTuple):
    """Each part is as its option would take it. A folder in `files` starts at the Parquet file's own."""

    keys: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    content: tuple[str, ...] = ()
    files: tuple[str, ...] = ()

    def encode(self) -> bytes:
        """A reader of version 1 would pass over content unchecked, so a record that has any is of version 2."""
        fields = {
            "version": _FIRST_VERSION,
            "key": self.keys,
            "label": self.labels[0] if self.labels else None,
            "labels": self.labels,
        }
        if self.content or self.files:
            fields |= {"version": _VERSION_WITH_CONTENT, "content": self.content, "files": self.files}
        return json.dumps(fields).encode()


def read_recorded_claim(tables: Sequence[Table]) -> RecordedClaim:
    """Give all that the files record. Folders in `files` then start at the working folder."""
    path_of_record = {table.recorded: table.path for table in tables if table.recorded}
    claims = [_decode(record, path) for record, path in path_of_record.items()]
    parts = zip(*claims, strict=True)
    return RecordedClaim(*(tuple(without_repeats(chain(*part))) for part in parts))


def _decode(record: bytes, path: str) -> RecordedClaim:
    try:
        fields = json.loads(record)
        if fields["version"] not in (_FIRST_VERSION, _VERSION_WITH_CONTENT):
            raise AuditError(f"{path} was written by a newer groupaudit", "Upgrade, or name the keys with --key.")
        labels = fields.get("labels", filter(None, [fields["label"]]))
        return RecordedClaim(
            keys=tuple(map(str, fields["key"])),
            labels=tuple(map(str, labels)),
            content=tuple(map(str, fields.get("content", ()))),
            files=tuple(_from_working_folder(str(text), path) for text in fields.get("files", ())),
        )
    except (ValueError, KeyError, TypeError):
        raise AuditError(f"{path} records its keys in a form that cannot be read", "Name them with --key.") from None


def _from_working_folder(files: str, path: str) -> str:
    column, _, folder = files.partition(":")
    return f"{column}:{os.path.normpath(os.path.join(os.path.dirname(path), folder))}"
