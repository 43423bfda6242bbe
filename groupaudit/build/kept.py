"""Find the lines of a kept manifest among the rows of a table, and give those rows their sides."""

from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from groupaudit.arrays import NO_ROWS, Bools, Ints
from groupaudit.arrays.bridge import to_numpy
from groupaudit.arrays.counting import gather, mark
from groupaudit.arrays.edges import Edges
from groupaudit.build.kept_layout import KeptLayout
from groupaudit.build.layout import Layout
from groupaudit.build.matching import Match, find_matches
from groupaudit.build.rows import Rows
from groupaudit.build.sides import BLANK, EXCLUDED, NamedCodes, read_sides
from groupaudit.build.store import MANIFEST, Namespace
from groupaudit.errors import AuditError, ViolationError
from groupaudit.model.column_texts import texts_of
from groupaudit.model.dataset import Dataset
from groupaudit.model.kept import KEPT_OUT, Kept, KeptSplit, describe_row
from groupaudit.model.ties import output_lines

_COMPARED_LINES = 1000
_SPELL_IT = "Spell it as the table does, or take it out of the manifest."


def build_kept(kept: KeptLayout, layout: Layout, data: Dataset) -> Kept:
    lines = Rows(kept.store)
    listings, identities = find_matches(kept.plan, lines, layout, data)
    reader = _Reader(data, listings, identities, redact=layout.spec.policy.redact)
    is_found = _found_lines(listings)
    is_known = _found_lines([*listings, *identities])
    _refuse_strangers(kept, is_known)
    if not is_found.all():
        _refuse_renamed_keys(kept, lines, listings[0], data)

    result = Kept(matched_on=kept.plan.columns)
    for column in kept.sides.sides:
        sides = read_sides(lines, column, kept.sides)
        _refuse_absent_side(sides, is_known)
        if (sides.codes != BLANK).any():
            result = result._replace(holdout=reader.read(sides, noun="sides"))
    if kept.sides.fold:
        folds = read_sides(lines, kept.sides.fold, kept.sides._replace(renames={}))
        if folds.names:
            result = result._replace(folds=reader.read(folds, noun="folds"))
    if result.holdout is None and result.folds is None:
        raise AuditError(f"--keep: no line of {kept.store.stacks[MANIFEST].name} has a side", "Is it the right file?")

    absent = np.flatnonzero(~is_found)
    if not len(absent) or layout.spec.policy.redact:
        return result._replace(absent_lines=len(absent))
    return result._replace(absent_lines=len(absent), first_absent=str(lines.place(int(absent[0]))))


def _found_lines(matches: Sequence[Match]) -> Bools:
    found = [
        match.lines.touching(gather(mark(match.rows.target, match.size), match.lines.target, False))
        for match in matches
    ]
    return np.asarray(np.logical_or.reduce(found))


def _refuse_strangers(kept: KeptLayout, is_known: Bools) -> None:
    """Rows and people may have left the table. But a mistyped hospital would put an external test set into train."""
    manifest = kept.store.stacks[MANIFEST]
    columns = " and ".join(kept.plan.columns)
    if not is_known.any():
        raise AuditError(
            f"--keep: no {columns} of {manifest.name} is in the table",
            "Spell them as the table does, and give the manifest a header that names the table's column.",
        )
    if kept.plan.values and not kept.plan.keys and not is_known.all():
        raise AuditError(f"--keep: {manifest.place(int(is_known.argmin()))}: no row has this {columns}", _SPELL_IT)


def _refuse_renamed_keys(kept: KeptLayout, lines: Rows, listing: Match, data: Dataset) -> None:
    """Refuse a key that the manifest has under another name, since the people of its absent rows would be lost."""
    matched = {key.name for key in kept.plan.keys}
    unmatched = [key for key in data.apart_keys if key.kind == "identity" and key.name not in matched]
    if not unmatched or not kept.plan.other_columns:
        return
    row_of_line = listing.lines.then(listing.rows.reversed(listing.size)).first()
    found = np.flatnonzero(row_of_line >= 0)[:_COMPARED_LINES]
    namespaces = [Namespace.of(MANIFEST, column) for column in kept.plan.other_columns]
    kept.store.prepare([], uncoded=namespaces)
    for namespace, column in zip(namespaces, kept.plan.other_columns, strict=True):
        cells = lines.cells(column, namespace)
        listed = texts_of(cells, cells.edges.first()[found])
        for key in unmatched:
            present = texts_of(key.identities, key.identities.edges.first()[row_of_line[found]])
            if 2 * to_numpy(pc.equal(listed, present)).sum() > len(found):
                raise AuditError(
                    f"--keep: {column} of {kept.store.stacks[MANIFEST].name} seems to be {key.name} under another name",
                    f"Name it {key.name} there too, so that new rows of its people go to their old sides.",
                )


def _refuse_absent_side(sides: NamedCodes, is_known: Bools) -> None:
    side = np.maximum(sides.codes, BLANK)
    is_absent = mark(side, len(sides.names)) & ~mark(side[is_known], len(sides.names))
    if is_absent.any():
        raise AuditError(
            "--keep: nothing on one of its sides is in the table", _SPELL_IT, quoted=sides.names[is_absent.argmax()]
        )


class _Reader:
    """Carries a column of sides from the manifest's lines to the table's rows."""

    def __init__(self, data: Dataset, listings: Sequence[Match], identities: Sequence[Match], *, redact: bool) -> None:
        self._data = data
        self._listings = listings
        self._identities = identities
        self._redact = redact

    def read(self, sides: NamedCodes, *, noun: str) -> KeptSplit:
        side = self._listed_sides(sides, noun)
        former_sides = [Edges(self._data.rows, target=NO_ROWS, source=NO_ROWS)]
        for match in self._identities:
            sides_of_identity = _sides_of_values(match, np.maximum(sides.codes, -1))
            self._refuse_changed_identity(match.rows.then(sides_of_identity), side, noun)
            has_listed_row = mark(match.rows.target[match.rows.carry(side) >= 0], match.size)
            gone = match.rows.where(~gather(has_listed_row, match.rows.target, True))
            former_sides.append(gone.then(sides_of_identity))
        return KeptSplit(sides.names, side, Edges.union(former_sides))

    def _listed_sides(self, sides: NamedCodes, noun: str) -> Ints:
        """Rows that one line of the table stands for are written together, so they have one side."""
        excluded = len(sides.names)
        codes = np.where(sides.codes == EXCLUDED, excluded, sides.codes.astype(np.int32))
        of_rows = Edges.union([match.rows.then(_sides_of_values(match, codes)) for match in self._listings])
        line = output_lines(self._data)
        lines = Edges.one_each(line)
        of_rows = lines.then(Edges.union([Edges(int(line.max()) + 1, of_rows.target, of_rows.carry(line))]))

        is_torn = of_rows.degree() > 1
        if is_torn.any():
            row = int(is_torn.argmax())
            described = describe_row(self._data, row, redact=self._redact)
            if of_rows.touching(of_rows.target == excluded)[row]:
                raise AuditError(
                    f"--keep: some of its lines exclude {described}, and some do not",
                    "Give both tables a row id, and name it with --id.",
                )
            raise ViolationError(
                f"The kept manifest puts {described} on two {noun}. Mend it first, as with `groupaudit repair`."
            )
        side = of_rows.first()
        return np.where(side == excluded, KEPT_OUT, side)

    def _refuse_changed_identity(self, former_sides: Edges, side: Ints, noun: str) -> None:
        """Ids that were numbered anew would keep the sides of the numbers, and let people change theirs."""
        was_there = former_sides.touching(former_sides.target == former_sides.carry(side))
        has_changed = (side >= 0) & (former_sides.first() >= 0) & ~was_there
        if has_changed.any():
            described = describe_row(self._data, int(has_changed.argmax()), redact=self._redact)
            raise ViolationError(
                f"The kept manifest has {described} and its identity on different {noun}. "
                "If the ids have changed, name a lasting one with --id, or take their column out of the manifest."
            )


def _sides_of_values(match: Match, side_of_line: Ints) -> Edges:
    lines = match.lines
    return Edges.union([Edges(match.size, target=lines.carry(side_of_line), source=lines.target)])
