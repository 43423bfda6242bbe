"""How to read the manifest of `split --keep`. Like a Layout, this leaves nothing open."""

from typing import NamedTuple

from groupaudit.build.layout import Columns, KeyLayout, SideLayout
from groupaudit.build.store import ColumnStore


class MatchPlan(NamedTuple):
    """The columns that say which rows a line lists. With none, the manifest is the table itself, line for line."""

    ids: tuple[Columns, ...] = ()
    values: Columns = ()
    """Without ids, a line lists the rows that have all of its values in these columns."""
    keys: tuple[KeyLayout, ...] = ()
    """The keys that the manifest has. Without ids or values there is one, and a line lists an identity."""
    contents: tuple[KeyLayout, ...] = ()
    """The keys of `--content` that the manifest has. They list no rows, but a copy follows its original."""
    other_columns: Columns = ()
    """The manifest's columns that the table lacks. One of them may be a key under another name."""

    @property
    def columns(self) -> Columns:
        return tuple(map("/".join, self.ids)) or self.values or tuple(key.name for key in self.keys)


class KeptLayout(NamedTuple):
    """Exactly how to read a kept manifest."""

    store: ColumnStore
    sides: SideLayout
    plan: MatchPlan
