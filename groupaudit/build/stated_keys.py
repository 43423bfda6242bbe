"""Read the syntax of `--key`, `--seen`, `--content` and `--files` against the columns that there are."""

import re
from collections.abc import Sequence

from groupaudit.build.layout import Columns, KeyLayout
from groupaudit.build.named_columns import exists, no_such_column, require_anywhere
from groupaudit.build.tables import TableStack
from groupaudit.errors import AuditError
from groupaudit.model.dataset import KeyClaim
from groupaudit.model.names import column_name


def stated_keys(texts: Sequence[str], claim: KeyClaim, stacks: Sequence[TableStack], *, option: str) -> list[KeyLayout]:
    """Read `speaker`, `a,b` (two keys), `site/patient`, `NAME=a,b` and `NAME=a+b`.

    A real column name wins over that syntax.
    """
    keys = []
    for text in map(str.strip, texts):
        if _is_pair(text, stacks):
            keys.append(_pair_key(text, claim, stacks, option))
        elif exists(text, stacks) or "=" not in text:
            for written in map(str.strip, _divide(text, ",", stacks)):
                pool = (_scoped_columns(written, stacks, option),)
                keys.append(KeyLayout(name=written, written=written, pool=pool, claim=claim))
        else:
            keys.append(_named_key(text, claim, stacks, option))
    return keys


def _is_pair(text: str, stacks: Sequence[TableStack]) -> bool:
    columns = text.rpartition("=")[2]
    if exists(text, stacks) or "+" not in columns:
        return False
    return not all(exists(column, stacks) for column in re.split("[,/]", columns))


def _pair_key(text: str, claim: KeyClaim, stacks: Sequence[TableStack], option: str) -> KeyLayout:
    name, _, columns = text.rpartition("=")
    pool = tuple(_scoped_columns(member, stacks, option) for member in columns.split("+"))
    if len(set(pool)) != 2 or len(pool) != 2 or len(pool[0]) != len(pool[1]):
        raise AuditError(f"{option} {text} is not a pair", "Write two columns, as in edge=source+target.")
    return KeyLayout(name=name.strip() or text, written=text, pool=pool, claim=claim, is_unordered_pair=True)


def _named_key(text: str, claim: KeyClaim, stacks: Sequence[TableStack], option: str) -> KeyLayout:
    name, _, columns = text.partition("=")
    pool = tuple(dict.fromkeys(_scoped_columns(member, stacks, option) for member in _divide(columns, ",", stacks)))
    if not name.strip() or len(set(map(len, pool))) > 1:
        raise AuditError(f"{option} {text} is not a key", "Write speaker, site/patient or protein=a,b.")
    return KeyLayout(name=name.strip(), written=text, pool=pool, claim=claim)


def _scoped_columns(text: str, stacks: Sequence[TableStack], option: str) -> Columns:
    names = _divide(text, "/", stacks)
    for name in names:
        if not exists(name, stacks):
            raise no_such_column(name.strip(), option, stacks)
    return tuple(map(column_name, names))


def _divide(text: str, separator: str, stacks: Sequence[TableStack]) -> list[str]:
    if exists(text, stacks):
        return [text]
    return text.split(separator)


def parse_content(text: str, stacks: Sequence[TableStack], *, option: str = "--content") -> KeyLayout:
    """Read `COLUMN` or `A/B`. A real column name wins over that syntax."""
    text = text.strip()
    names = [text] if exists(text, stacks) else text.split("/")
    for name in names:
        require_anywhere(name, option, stacks)
    columns = tuple(map(column_name, names))
    if not any(all(map(stack.has, columns)) for stack in stacks):
        raise AuditError(f"{option} {text}: no one table has all of these columns", "Compare each on its own.")
    return KeyLayout(name=text, written=text, pool=(columns,), kind="content")


def parse_files(text: str, stacks: Sequence[TableStack], *, option: str = "--files") -> KeyLayout:
    """Read `COLUMN` or `COLUMN:FOLDER`. A real column name wins over that syntax."""
    name = text
    folder = None
    if ":" in text and not exists(text, stacks):
        name, _, folder = text.partition(":")
    name = name.strip()
    require_anywhere(name, option, stacks)
    return KeyLayout(name=name, written=text, pool=((column_name(name),),), kind="files", folder=folder)
