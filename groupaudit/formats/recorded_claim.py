"""The keys and the labels that `split` and `repair` record in a Parquet file. This is a stored format."""

import json
import os
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from groupaudit.errors import AuditError
from groupaudit.formats.table import Table
from groupaudit.model.names import Strings, without_repeats

RECORDED = "the Parquet file records it"
"""The evidence for a key or a label that was read from a record."""
_VERSION = 3
_VERSIONS_READ = (1, 2, _VERSION)


class RecordedClaim(NamedTuple):
    """Each part is as its option would take it. A folder in `files` starts at the Parquet file's own."""

    key: Strings = ()
    labels: Strings = ()
    content: Strings = ()
    files: Strings = ()

    def encode(self) -> bytes:
        return json.dumps({"version": _VERSION, **self._asdict()}).encode()


def read_recorded_claim(tables: Sequence[Table]) -> RecordedClaim:
    """Give all that the files record. Folders in `files` then start at the working folder."""
    path_of_record = {table.recorded: table.path for table in tables if table.recorded}
    claims = [_decode(record, path) for record, path in path_of_record.items()]
    parts = zip(*claims, strict=True)
    return RecordedClaim(*(tuple(without_repeats(chain(*part))) for part in parts))


def _decode(record: bytes, path: str) -> RecordedClaim:
    try:
        fields = json.loads(record)
        if fields["version"] not in _VERSIONS_READ:
            raise AuditError(f"{path} was written by a newer groupaudit", "Upgrade, or name the keys with --key.")
        labels = fields["labels"] if "labels" in fields else filter(None, [fields["label"]])
        return RecordedClaim(
            key=tuple(map(str, fields["key"])),
            labels=tuple(map(str, labels)),
            content=tuple(map(str, fields.get("content", ()))),
            files=tuple(_from_working_folder(str(text), path) for text in fields.get("files", ())),
        )
    except (ValueError, KeyError, TypeError):
        raise AuditError(f"{path} records its keys in a form that cannot be read", "Name them with --key.") from None


def _from_working_folder(files: str, path: str) -> str:
    column, _, folder = files.partition(":")
    return f"{column}:{os.path.normpath(os.path.join(os.path.dirname(path), folder))}"
