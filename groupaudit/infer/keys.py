"""Which columns hold identities."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from groupaudit.errors import AuditError
from groupaudit.formats.table import Table
from groupaudit.infer.folders import read
from groupaudit.infer.inputs import Frame, hints_for, no_such_column, split_name
from groupaudit.infer.vocabulary import KEYS, convention
from groupaudit.model.dataset import KeyClaim
from groupaudit.model.names import column_name
from groupaudit.spec.options import Options
from groupaudit.wording import listed

RECORD_VERSION = 1


class KeySpec(NamedTuple):
    name: str
    written: str
    pool: tuple[tuple[str, ...], ...]
    """The columns that share its namespace, each with the columns that scope it in front."""
    claim: KeyClaim = "apart"

    @property
    def columns(self) -> list[str]:
        return [column for parts in self.pool for column in parts]


def parse_keys(texts: Sequence[str], claim: KeyClaim, frames: Sequence[Frame], option: str) -> list[KeySpec]:
    def exists(text: str) -> bool:
        return any(frame.has(column_name(text)) for frame in frames)

    def parts(text: str) -> tuple[str, ...]:
        names = [text] if exists(text) else text.split("/")
        if absent := [name for name in names if not exists(name)]:
            raise no_such_column(absent[0].strip(), option, frames)
        return tuple(map(column_name, names))

    keys = []
    for text in map(str.strip, texts):
        name, equals, columns = text.partition("=")
        if exists(text) or not equals:
            keys += [
                KeySpec(each.strip(), each.strip(), (parts(each),), claim)
                for each in ([text] if exists(text) else text.split(","))
            ]
            continue
        pool = tuple(dict.fromkeys(map(parts, [columns] if exists(columns) else columns.split(","))))
        if not name.strip() or len(set(map(len, pool))) > 1:
            raise AuditError(f"{option} {text} is not a key", "Write speaker, site/patient or protein=a,b.")
        keys.append(KeySpec(name.strip(), text, pool, claim))
    return keys


def without_repeats(keys: Sequence[KeySpec]) -> list[KeySpec]:
    kept: dict[str, KeySpec] = {}
    for key in keys:
        first = kept.setdefault(key.name.lower(), key)
        if first.pool != key.pool:
            raise AuditError(f"Two different keys are named {key.name!r}", "Rename one, as in NAME=COLUMN.")
        if {first.claim, key.claim} == {"apart", "seen"}:
            raise AuditError(
                f"{key.name} cannot both stay on one side and be seen in train", "Drop its --key or its --seen."
            )
    return list(kept.values())


def recognise_keys(columns: Sequence[str]) -> list[KeySpec]:
    return [KeySpec(column, column, ((column,),)) for column in columns if convention(column, KEYS)]


def record_claim(keys: Sequence[KeySpec], label: str | None) -> bytes:
    """What a Parquet file needs to carry for `check` to take no options."""
    record = {"version": RECORD_VERSION, "key": [key.written for key in keys], "label": label}
    return json.dumps(record).encode()


def recorded_claim(manifest: Frame) -> Options:
    keys, label = list[str](), None
    for text, path in {table.recorded: table.path for table in manifest.tables if table.recorded}.items():
        try:
            record = json.loads(text)
            if record["version"] != RECORD_VERSION:
                raise AuditError(f"{path} was written by a newer groupaudit", "Upgrade, or name the keys with --key.")
            keys, label = [*keys, *map(str, record["key"])], label or record["label"]
        except (ValueError, KeyError, TypeError):
            raise AuditError(
                f"{path} records its keys in a form that cannot be read", "Name them with --key."
            ) from None
    return Options(key=tuple(dict.fromkeys(keys)), label=label)


def open_aliases(options: Options, keys: Sequence[KeySpec]) -> dict[str, list[Table]]:
    """The alias tables of each key."""
    hints = hints_for(options)._replace(columns=(), always_header=True)
    tables: dict[str, list[Table]] = {}
    for argument in options.aliases:
        name, given = split_name(argument)
        try:
            opened = read(given, hints, "<aliases>")
        except AuditError as error:
            raise AuditError(error.cause, error.remedy) from None
        for table in opened:
            wanted = {column_name(each) for each in ([name] if name else table.headers)}
            matches = keys if name is None and len(keys) == 1 else [key for key in keys if key.name.lower() in wanted]
            if len(matches) != 1:
                raise AuditError(
                    f"--aliases: it is not clear which key {table.path} belongs to",
                    f"Write --aliases KEY={table.path}, with one of: {listed([key.name for key in keys])}.",
                )
            tables.setdefault(matches[0].name, []).append(table)
    return tables
