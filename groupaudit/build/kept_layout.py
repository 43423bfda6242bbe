"""How to read the manifest of `split --keep`. Like a Layout, this leaves nothing open."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from groupaudit.build.layout import Columns, KeyLayout, Layout, SideLayout
from groupaudit.build.named_columns import MOST_COLUMNS_LISTED, exists, require_throughout
from groupaudit.build.store import ColumnStore
from groupaudit.build.tables import TableStack
from groupaudit.errors import AuditError
from groupaudit.formats.recorded_claim import read_recorded_claim
from groupaudit.model.names import is_unnamed
from groupaudit.wording import listed


class MatchPlan(NamedTuple):
    """The columns that say which rows a line lists. With none, the manifest is the table itself, line for line."""

    ids: Sequence[Columns] = ()
    values: Columns = ()
    """Without ids, a line lists the rows that have all of its values in these columns."""
    keys: Sequence[KeyLayout] = ()
    """The keys that the manifest has. Without ids or values there is one, and a line lists an identity."""
    other_columns: Sequence[str] = ()
    """The manifest's columns that the table lacks. One of them may be a key under another name."""

    @property
    def columns(self) -> Columns:
        return tuple(map("/".join, self.ids)) or self.values or tuple(key.name for key in self.keys)

    @property
    def columns_read(self) -> list[str]:
        return list(chain(self.values, *self.ids, *(key.columns for key in self.keys)))


class KeptLayout(NamedTuple):
    """Exactly how to read a kept manifest."""

    store: ColumnStore
    sides: SideLayout
    plan: MatchPlan


def refuse_dropped_keys(manifest: TableStack, keys: Sequence[KeyLayout]) -> None:
    """Refuse keys that keep less apart than the manifest records, since an option may have been forgotten."""
    in_force = {key.written for key in keys}
    dropped = [key for key in read_recorded_claim(manifest.tables).keys if key not in in_force]
    if dropped:
        raise AuditError(
            f"--keep: {manifest.name} was split by {listed(dropped)}, which is no key now", "Name the keys with --key."
        )


def plan_match(manifest: TableStack, side_columns: Sequence[str], layout: Layout) -> MatchPlan:
    """Take a manifest to list row ids if it has any; or else identities; or else the values that it shares."""
    own_columns = [column for column in manifest.columns if column not in side_columns]
    other_columns = [column for column in own_columns if not exists(column, layout.store.stacks)]
    keys = [key for key in layout.keys if key.kind == "identity" and manifest.has_all(key.columns)]
    lasting_ids = [row_id.columns for row_id in layout.ids if row_id.is_judged and not row_id.is_local]
    ids = list(filter(manifest.has_all, lasting_ids))
    values: Columns = ()
    if not ids and len(keys) > 1:
        values = tuple(dict.fromkeys(column for key in keys for column in key.columns))
    elif not ids and not keys:
        values = tuple(column for column in own_columns if column not in other_columns and not is_unnamed(column))
        if not values:
            raise AuditError(
                f"--keep: {manifest.name} has no column in common with {layout.manifest.name}",
                "Name its ids or values as the table does.",
                quoted=f"columns: {listed(manifest.columns, MOST_COLUMNS_LISTED)}",
            )
    for column in chain(values, *ids):
        require_throughout(column, "--keep", manifest)
    return MatchPlan(ids, values, keys, other_columns)
