"""Read the syntax of `--key`, `--seen`, `--content` and `--files` against the columns that there are."""

import re
from collections.abc import Sequence
from functools import partial

from groupaudit.build.layout import Columns, KeyLayout
from groupaudit.build.named_columns import divided, exists, require_anywhere, require_throughout
from groupaudit.build.tables import TableStack
from groupaudit.errors import AuditError
from groupaudit.formats.table import Table
from groupaudit.model.dataset import KeyClaim
from groupaudit.model.names import column_name
from groupaudit.spec.audit import AliasArgument
from groupaudit.wording import listed


def stated_keys(texts: Sequence[str], claim: KeyClaim, stacks: Sequence[TableStack], *, option: str) -> list[KeyLayout]:
    """Read `speaker`, `a,b` (two keys), `site/patient`, `NAME=a,b` and `NAME=a+b`.

    A real column name wins over that syntax.
    """
    scoped = partial(_scoped_columns, stacks=stacks, option=option)
    keys = []
    for text in map(str.strip, texts):
        is_column = exists(text, stacks)
        name, _, columns = text.rpartition("=")
        if "+" in columns and not is_column and not all(exists(column, stacks) for column in re.split("[,/]", columns)):
            pool = tuple(map(scoped, columns.split("+")))
            if len(pool) != 2 or pool[0] == pool[1] or len(pool[0]) != len(pool[1]):
                raise AuditError(f"{option} {text} is not a pair", "Write two columns, as in edge=source+target.")
            keys.append(KeyLayout(name.strip() or text, text, pool, claim, is_unordered_pair=True))
        elif is_column or "=" not in text:
            for written in map(str.strip, divided(text, ",", stacks)):
                keys.append(KeyLayout(written, written, (scoped(written),), claim))
        else:
            name, _, columns = text.partition("=")
            pool = tuple(dict.fromkeys(map(scoped, divided(columns, ",", stacks))))
            if not name.strip() or len(set(map(len, pool))) > 1:
                raise AuditError(f"{option} {text} is not a key", "Write speaker, site/patient or protein=a,b.")
            keys.append(KeyLayout(name.strip(), text, pool, claim))
    return keys


def _scoped_columns(text: str, stacks: Sequence[TableStack], option: str) -> Columns:
    """Read `COLUMN` or `A/B`, whose columns must exist."""
    names = divided(text, "/", stacks)
    for name in names:
        require_anywhere(name.strip(), option, stacks)
    return tuple(map(column_name, names))


def parse_content(text: str, stacks: Sequence[TableStack], *, option: str = "--content") -> KeyLayout:
    """Read `COLUMN` or `A/B`. A real column name wins over that syntax."""
    text = text.strip()
    columns = _scoped_columns(text, stacks, option)
    if not any(stack.has_all(columns) for stack in stacks):
        raise AuditError(f"{option} {text}: no one table has all of these columns", "Compare each on its own.")
    return KeyLayout(text, text, (columns,), kind="content")


def parse_files(text: str, stacks: Sequence[TableStack], *, option: str = "--files") -> KeyLayout:
    """Read `COLUMN` or `COLUMN:FOLDER`. A real column name wins over that syntax."""
    name = text
    folder = None
    if ":" in text and not exists(text, stacks):
        name, _, folder = text.partition(":")
    require_anywhere(name.strip(), option, stacks)
    return KeyLayout(name.strip(), text, ((column_name(name),),), kind="files", folder=folder)


def require_keys_throughout(keys: Sequence[KeyLayout], stacks: Sequence[TableStack]) -> None:
    """A key that only one stack supplies must be in all of that stack's files."""
    for key in keys:
        option = f"--{key.kind}"
        remedy = "Give the column one name in all of them."
        if key.kind == "identity":
            option = "--key"
            remedy = "Give it that column, pass only the files that have it, or name the keys that all have with --key."
        for column in key.columns:
            having = [stack for stack in stacks if stack.has(column)]
            if len(having) == 1:
                require_throughout(column, option, having[0], remedy)


def without_repeats(keys: Sequence[KeyLayout]) -> list[KeyLayout]:
    """Keep the first key of each name, and refuse two that cannot both be meant."""
    kept: dict[str, KeyLayout] = {}
    for key in keys:
        first = kept.setdefault(key.name.lower(), key)
        if (first.pool, first.kind, first.is_unordered_pair) != (key.pool, key.kind, key.is_unordered_pair):
            raise AuditError(f"Two different keys are named {key.name!r}", "Rename one, as in NAME=COLUMN.")
        if {first.claim, key.claim} == {"apart", "seen"}:
            raise AuditError(
                f"{key.name} cannot both stay on one side and be seen in train", "Drop its --key or its --seen."
            )
    return list(kept.values())


def key_of_aliases(argument: AliasArgument, table: Table, keys: Sequence[KeyLayout]) -> KeyLayout:
    """Find the key that was named, or the only key, or the key that one of the table's columns is named for."""
    if argument.key is None and len(keys) == 1:
        return keys[0]
    names = set(map(column_name, [argument.key] if argument.key else table.headers))
    matches = [key for key in keys if key.name.lower() in names]
    if len(matches) != 1:
        raise AuditError(
            f"--aliases: it is not clear which key {table.path} belongs to",
            f"Write --aliases KEY={table.path}, with one of: {listed([key.name for key in keys])}.",
        )
    return matches[0]
