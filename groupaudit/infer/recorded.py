"""The keys and the label that `split` and `repair` record in a Parquet file. This is a stored format."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from groupaudit.errors import AuditError
from groupaudit.formats.table import Table

RECORD_VERSION = 1
RECORDED = "the Parquet file records it"
"""The evidence for a key or a label that was read from a record."""


class RecordedClaim(NamedTuple):
    keys: tuple[str, ...] = ()
    """As `--key` would take them."""
    label: str | None = None

    def encode(self) -> bytes:
        return json.dumps({"version": RECORD_VERSION, "key": list(self.keys), "label": self.label}).encode()


def read_recorded_claim(tables: Sequence[Table]) -> RecordedClaim:
    """Give all the keys that the files record, and the first label."""
    path_of_record = {table.recorded: table.path for table in tables if table.recorded}
    claims = [_decode(record, path) for record, path in path_of_record.items()]
    keys = dict.fromkeys(key for claim in claims for key in claim.keys)
    label = next((claim.label for claim in claims if claim.label), None)
    return RecordedClaim(tuple(keys), label)


def _decode(record: bytes, path: str) -> RecordedClaim:
    try:
        fields = json.loads(record)
        if fields["version"] != RECORD_VERSION:
            raise AuditError(f"{path} was written by a newer groupaudit", "Upgrade, or name the keys with --key.")
        return RecordedClaim(keys=tuple(map(str, fields["key"])), label=fields["label"])
    except (ValueError, KeyError, TypeError):
        raise AuditError(f"{path} records its keys in a form that cannot be read", "Name them with --key.") from None
