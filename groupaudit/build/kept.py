"""Find the lines of the manifest of `split --keep` among the rows of a table, and give those rows their sides."""

from collections.abc import Sequence
from itertools import chain, product
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from groupaudit.arrays import NO_ROWS, Bools, Ints, TextArray
from groupaudit.arrays.counting import code_count, distinct, gather, mark
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.graph import components
from groupaudit.arrays.text import whole_text
from groupaudit.build.dataset import build_any_key
from groupaudit.build.layout import Columns, KeyLayout, Layout, columns_of
from groupaudit.build.rows import Rows, join_tables
from groupaudit.build.sides import BLANK, NamedCodes, read_sides
from groupaudit.build.stated import MOST_COLUMNS_LISTED, exists, require_throughout
from groupaudit.build.store import MANIFEST, ColumnStore, Namespace
from groupaudit.build.tables import TableStack
from groupaudit.columns import aliases, spelling
from groupaudit.columns.coding import Codes, combine, encode_arrays
from groupaudit.errors import AuditError, ViolationError
from groupaudit.formats.recorded_claim import read_recorded_claim
from groupaudit.model.blocks import output_lines
from groupaudit.model.column import CodedColumn, texts_of
from groupaudit.model.dataset import KEPT_OUT, Dataset, Kept, KeptSplit, describe_row
from groupaudit.model.names import is_unnamed
from groupaudit.spec.parse import SideLayout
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


class KeptLayout(NamedTuple):
    """Exactly how to read a kept manifest."""

    store: ColumnStore
    sides: SideLayout
    plan: MatchPlan


def refuse_dropped_keys(manifest: TableStack, keys: Sequence[KeyLayout]) -> None:
    """Refuse keys that keep less apart than the manifest records, since an option may have been forgotten."""
    in_force = {key.written for key in keys}
    dropped = [key for key in read_recorded_claim(manifest.tables).key if key not in in_force]
    if dropped:
        raise AuditError(
            f"--keep: {manifest.name} was split by {listed(dropped)}, which is no key now", "Name the keys with --key."
        )


def plan_match(manifest: TableStack, side_columns: Sequence[str], layout: Layout) -> MatchPlan:
    """Take a manifest to list row ids if it has any; or else identities; or else the values that it shares."""
    own_columns = [column for column in manifest.columns if column not in side_columns]
    other_columns = [column for column in own_columns if not exists(column, layout.stacks)]
    keys = [key for key in layout.keys if key.kind == "identity" and manifest.has_all(key.columns)]
    lasting_ids = [row_id.columns for row_id in layout.ids if row_id.is_judged and not row_id.is_local]
    ids = list(filter(manifest.has_all, lasting_ids))
    values: Columns = ()
    if not ids and len(keys) > 1:
        values = tuple(columns_of(keys))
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


_COMPARED_LINES = 1000
_SPELL_IT = "Spell it as the table does, or take it out of the manifest."


class _LineMatch(NamedTuple):
    """The lines of the manifest and the rows of the table both lead to `size` codes."""

    lines: Edges
    rows: Edges
    size: int
    spellings: TextArray | None = None
    """The text of each code, until some are merged."""

    def looks(self, *, exact: bool) -> Ints:
        """Give the spellings that look alike one new code, which follows all those of the match."""
        tables = (distinct(edges.known().target) for edges in (self.lines, self.rows))
        appearances = None if exact else spelling.appearances(self.spellings, tables)
        return self.size + (np.arange(self.size) if appearances is None else appearances)

    def recoded(self, codes: Ints) -> "_LineMatch":
        return _LineMatch(self.lines.recoded(codes), self.rows.recoded(codes), code_count(codes))

    def found_lines(self) -> Bools:
        """Mark the lines that lead to a code of some row."""
        return self.lines.touching(gather(mark(self.rows.target, self.size), self.lines.target, False))

    def sides(self, side_of_line: Ints) -> Edges:
        """Relate each code to the sides of its lines."""
        return Edges.union([Edges(self.size, target=self.lines.carry(side_of_line), source=self.lines.target)])


def build_kept(kept: KeptLayout, layout: Layout, data: Dataset) -> Kept:
    """Say what a kept manifest gives each row of the table, in its hold-out and in its folds."""
    plan = kept.plan
    redact = layout.spec.redact
    manifest = kept.store.manifest
    lines = Rows(kept.store)
    listings, identities = _find_matches(plan, lines, layout, data)
    is_found = np.any([match.found_lines() for match in listings], axis=0)
    is_known = np.any([is_found, *(match.found_lines() for match in identities)], axis=0)

    # Rows and people may have left the table. But a mistyped hospital would put an external test set into train.
    columns = " and ".join(plan.columns)
    if not is_known.any():
        raise AuditError(
            f"--keep: no {columns} of {manifest.name} is in the table",
            "Spell them as the table does, and give the manifest a header that names the table's column.",
        )
    if plan.values and not plan.keys and not is_known.all():
        raise AuditError(f"--keep: {manifest.place(int(is_known.argmin()))}: no row has this {columns}", _SPELL_IT)
    absent = np.flatnonzero(~is_found)
    if len(absent):
        _refuse_renamed_keys(plan, lines, listings[0], data)

    holdout = folds = None
    for column in kept.sides.sides:
        sides = read_sides(lines, column, kept.sides)
        side = np.maximum(sides.codes, BLANK)
        is_absent = mark(side, len(sides.names)) & ~mark(side[is_known], len(sides.names))
        if is_absent.any():
            raise AuditError(
                "--keep: nothing on one of its sides is in the table", _SPELL_IT, quoted=sides.names[is_absent.argmax()]
            )
        if (sides.codes != BLANK).any():
            holdout = _carry(sides, listings, identities, data, redact=redact)
    if kept.sides.fold:
        sides = read_sides(lines, kept.sides.fold, kept.sides._replace(renames={}))
        if sides.names:
            folds = _carry(sides, listings, identities, data, redact=redact)
    if not holdout and not folds:
        raise AuditError(f"--keep: no line of {manifest.name} has a side", "Is it the right file?")
    first_absent = str(manifest.place(int(absent[0]))) if len(absent) and not redact else None
    return Kept(holdout, folds, plan.columns, len(absent), first_absent)


def _find_matches(
    plan: MatchPlan, lines: Rows, layout: Layout, data: Dataset
) -> tuple[list[_LineMatch], list[_LineMatch]]:
    """Give the matches that list rows, and a match for each key."""
    if not plan.columns:
        return [_LineMatch(lines.lines(MANIFEST), data.lines(MANIFEST), lines.size)], []
    spec = layout.spec
    identities = []
    # A key of `--content` lists no rows, but a copy follows its original.
    for key, present in zip(layout.keys, data.keys, strict=True):
        if key.kind == "files" or not lines.store.manifest.has_all(key.columns):
            continue
        listed = build_any_key(key, layout._replace(aliases={}), lines).key
        match = _match_exactly(listed, present)
        # Look-alikes and aliases are one identity, also where one spelling is only in the manifest.
        own_codes = np.arange(match.size)
        links = [(own_codes, match.looks(exact=spec.exact or key.kind == "content"))]
        if key.name in layout.aliases:
            merged, _ = aliases.merge(match.spellings, own_codes, layout.aliases[key.name], spec)
            links.append((own_codes, merged))
        identities.append(match.recoded(components(2 * match.size, links)))

    listings = []
    ids = {column.name: column for column in data.ids}
    for columns in plan.ids:
        match = _match_exactly(_values(lines, columns), ids["/".join(columns)])
        if not match.found_lines().all():
            # Two rows may have ids that look alike. So 007 finds 7 only if neither is in both tables.
            is_in_both = mark(match.lines.target, match.size) & mark(match.rows.target, match.size)
            match = match.recoded(np.where(is_in_both, np.arange(match.size), match.looks(exact=spec.exact)))
        listings.append(match)
    if plan.values:
        match = _match_exactly(_values(lines, plan.values), _values(join_tables(layout).rows, plan.values))
        listings.append(match.recoded(match.looks(exact=spec.exact)))
    return listings or identities[:1], identities


def _values(rows: Rows, columns: Columns) -> CodedColumn:
    """Give each row its values in these columns, taken together."""
    cells = [rows.cells(column, lists=True) for column in columns]
    whole, _ = combine([Codes([column.edges], column.values) for column in cells])
    return whole.pooled("")


def _match_exactly(listed: CodedColumn, present: CodedColumn) -> _LineMatch:
    """Give equal texts one code."""
    coded = encode_arrays(whole_text(listed.values), whole_text(present.values))
    listed_codes, present_codes = coded.columns
    return _LineMatch(listed.edges.then(listed_codes), present.edges.then(present_codes), coded.size, coded.values)


def _refuse_renamed_keys(plan: MatchPlan, lines: Rows, listing: _LineMatch, data: Dataset) -> None:
    """Refuse a key that the manifest has under another name, since the people of its absent rows would be lost."""
    matched = {key.name for key in plan.keys}
    unmatched = [key for key in data.apart_keys if key.kind == "identity" and key.name not in matched]
    if not unmatched or not plan.other_columns:
        return
    row_of_line = listing.lines.then(listing.rows.reversed(listing.size)).first()
    found = np.flatnonzero(row_of_line >= 0)[:_COMPARED_LINES]
    lines.store.load(map(Namespace.of, plan.other_columns))
    for cells, key in product(map(lines.cells, plan.other_columns), unmatched):
        listed = texts_of(cells, cells.edges.first()[found])
        present = texts_of(key, key.edges.first()[row_of_line[found]])
        if 2 * pc.equal(listed, present).true_count > len(found):
            raise AuditError(
                f"--keep: {cells.name} of {lines.store.manifest.name} seems to be {key.name} under another name",
                f"Name it {key.name} there too, so that new rows of its people go to their old sides.",
            )


def _carry(
    sides: NamedCodes,
    listings: list[_LineMatch],
    identities: list[_LineMatch],
    data: Dataset,
    *,
    redact: bool,
) -> KeptSplit:
    """Carry a column of sides from the manifest's lines to the table's rows."""
    excluded = len(sides.names)
    codes = sides.with_excluded_last()
    of_rows = Edges.union([match.rows.then(match.sides(codes)) for match in listings])
    # Rows that one line of the table stands for are written together, so they have one side.
    line = output_lines(data)
    of_rows = Edges.union([Edges(code_count(line), of_rows.target, of_rows.carry(line))]).pick(line)
    is_torn = of_rows.degree() > 1
    if is_torn.any():
        row = int(is_torn.argmax())
        described = describe_row(data, row, redact=redact)
        if of_rows.touching(of_rows.target == excluded)[row]:
            raise AuditError(
                f"--keep: some of its lines exclude {described}, and some do not",
                "Give both tables a row id, and name it with --id.",
            )
        raise ViolationError(
            f"The kept manifest puts {described} on two sides. Mend it first, as with `groupaudit repair`."
        )
    side = np.where(of_rows.first() == excluded, KEPT_OUT, of_rows.first())

    former_sides = [Edges(data.rows, NO_ROWS, NO_ROWS)]
    for match in identities:
        sides_of_identity = match.sides(np.maximum(sides.codes, BLANK))
        former = match.rows.then(sides_of_identity)
        # Ids that were numbered anew would keep the sides of the numbers, and let people change theirs.
        has_changed = (side >= 0) & (former.first() >= 0) & ~former.touching(former.target == former.carry(side))
        if has_changed.any():
            described = describe_row(data, int(has_changed.argmax()), redact=redact)
            raise ViolationError(
                f"The kept manifest has {described} and its identity on different sides. "
                "If the ids have changed, name a lasting one with --id, or take their column out of the manifest."
            )
        has_listed_row = mark(match.rows.target[match.rows.carry(side) >= 0], match.size)
        gone = match.rows.where(~gather(has_listed_row, match.rows.target, True))
        former_sides.append(gone.then(sides_of_identity))
    return KeptSplit(sides.names, side, Edges.union(former_sides))
