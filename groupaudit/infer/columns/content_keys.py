"""Which columns hold the examples themselves, or name their files."""

from collections.abc import Sequence

from groupaudit.build.layout import KeyLayout
from groupaudit.build.tables import TableStack
from groupaudit.errors import AuditError
from groupaudit.infer.columns.finding import exists, require_anywhere
from groupaudit.model.names import column_name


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
