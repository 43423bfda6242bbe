"""Tell the sides in a JSON object from the other lists in it."""

from itertools import chain
from typing import NamedTuple

from groupaudit.errors import AuditError
from groupaudit.formats.json_cells import cell_text
from groupaudit.formats.json_parsing import Json, Record
from groupaudit.formats.other_entries import could_hold_rows, describes_side, hides_sides, is_single, set_aside
from groupaudit.formats.table import KnownNames

Lists = dict[str, list[Json]]


class SortedLists(NamedTuple):
    sides: Lists
    set_aside: list[str]
    """What the other lists are, in the report's words."""


def sort_sides(path: str, document: Record, known: KnownNames) -> SortedLists:
    """A list is a side if it has a side word, or if nothing shows that it holds no rows of its own."""
    lists = {name: value for name, value in document.items() if _could_be_side(name, value, known)}
    not_rows = set_aside(path, {name: value for name, value in document.items() if name not in lists}, known)
    sides = {}
    for name, rows in lists.items():
        if describes_side(name, lists, known):
            not_rows.append("the labels of a side")
        elif not known.is_side(name) and _is_union(path, name, lists, known):
            not_rows.append("a union of sides")
        else:
            sides[name] = rows
    return SortedLists(_with_bare_paths_named(sides), not_rows)


def _could_be_side(name: str, value: Json, known: KnownNames) -> bool:
    if type(value) is not list or hides_sides(value, known):
        return False
    return known.mentions_side(name) or could_hold_rows(name, value)


def _is_union(path: str, name: str, lists: Lists, known: KnownNames) -> bool:
    """Tell whether a list such as `all` only repeats several sides. One that also has further rows is refused."""
    own = set(map(cell_text, lists[name]))
    sides = {frozenset(map(cell_text, rows)) for other, rows in lists.items() if rows and known.is_side(other)}
    inside = [side for side in sides if side <= own]
    if len(inside) < 2:
        return False
    if own != set().union(*inside):
        raise AuditError(
            f"{path}: a list holds several whole sides and more, so it is not clear whether it is a side",
            "Move it under `metadata`, or give it a side word.",
            quoted=repr(name),
        )
    return True


def _with_bare_paths_named(sides: Lists) -> Lists:
    """Read a bare path as `{"image": path}` beside records that have that field, as in Decathlon's datalists."""
    records = [row for row in chain.from_iterable(sides.values()) if type(row) is dict]
    if not records or not all("image" in record and "id" not in record for record in records):
        return sides
    return {name: [{"image": row} if is_single(row) else row for row in rows] for name, rows in sides.items()}
