"""Give the lines of a kept manifest and the rows of a table codes that they share, whatever their spellings."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from groupaudit.arrays import NO_ROWS, Ints
from groupaudit.arrays.bridge import TEXT, one_array
from groupaudit.arrays.counting import distinct, gather, mark
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.graph import components
from groupaudit.build.dataset import build_any_key
from groupaudit.build.join import join_tables
from groupaudit.build.kept_layout import MatchPlan
from groupaudit.build.layout import Columns, KeyLayout, Layout
from groupaudit.build.rows import Rows
from groupaudit.build.store import MANIFEST
from groupaudit.columns import aliases, spelling
from groupaudit.columns.coding import Codes, combine, encode_arrays
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset


class Match(NamedTuple):
    """The lines of the manifest and the rows of the table both lead to `size` codes."""

    lines: Edges
    rows: Edges
    size: int

    def recoded(self, codes: Ints) -> "Match":
        return Match(self.lines.recoded(codes), self.rows.recoded(codes), self.size)


def find_matches(plan: MatchPlan, lines: Rows, layout: Layout, data: Dataset) -> tuple[list[Match], list[Match]]:
    """Give the matches that list rows, and a match for each key."""
    if not plan.columns:
        return [Match(lines.lines(MANIFEST), data.lines(MANIFEST), lines.size)], []
    exact = layout.spec.policy.exact
    identities = [_match_identities(key, lines, layout, data) for key in plan.keys]
    followed = identities + [_match_identities(key, lines, layout, data) for key in plan.contents]
    if plan.ids:
        ids = {row_id.columns: column for row_id, column in zip(layout.ids, data.ids, strict=True)}
        return [_match_ids(_values(lines, columns), ids[columns], exact=exact) for columns in plan.ids], followed
    if plan.values:
        match, spellings = _match_exactly(_values(lines, plan.values), _values(join_tables(layout).rows, plan.values))
        return [match.recoded(_appearances(match, spellings, exact=exact))], followed
    return identities, followed


def _values(rows: Rows, columns: Columns) -> CodedColumn:
    """Give each row its values in these columns, taken together."""
    cells = [rows.cells(column, rows.store.everywhere(column, lists=True)) for column in columns]
    whole, _ = combine([Codes([column.edges], column.values) for column in cells])
    return CodedColumn("/".join(columns), whole.columns[0], len(whole.values), whole.values)


def _match_exactly(listed: CodedColumn, present: CodedColumn) -> tuple[Match, pa.Array]:
    """Also give the spelling of each code."""
    coded = encode_arrays(one_array(listed.values).cast(TEXT), one_array(present.values).cast(TEXT))
    listed_codes, present_codes = coded.columns
    match = Match(
        listed.edges.recoded(listed_codes.target), present.edges.recoded(present_codes.target), len(coded.values)
    )
    return match, coded.values


def _appearances(match: Match, spellings: pa.Array, *, exact: bool) -> Ints:
    tables = (distinct(edges.known().target) for edges in (match.lines, match.rows))
    appearances = None if exact else spelling.appearances(spellings, tables)
    return np.arange(len(spellings)) if appearances is None else appearances


def _match_ids(listed: CodedColumn, present: CodedColumn, *, exact: bool) -> Match:
    """Two rows may have ids that look alike. So 007 finds 7 only if neither is in both tables."""
    match, spellings = _match_exactly(listed, present)
    is_listed = mark(match.lines.target, match.size)
    is_present = mark(match.rows.target, match.size)
    if is_present[is_listed].all():
        return match
    by_looks = match.size + _appearances(match, spellings, exact=exact)
    codes = np.where(is_listed & is_present, np.arange(match.size), by_looks)
    return match.recoded(codes)._replace(size=2 * match.size)


def _match_identities(key: KeyLayout, lines: Rows, layout: Layout, data: Dataset) -> Match:
    """Look-alikes and aliases are one identity, also where one spelling is only in the manifest."""
    listed = build_any_key(key, layout=layout._replace(aliases={}), rows=lines, unknown=NO_ROWS).key
    present = next(found for found in data.keys if found.name == key.name)
    match, spellings = _match_exactly(listed.identities, present.identities)

    policy = layout.spec.policy
    own_codes = np.arange(match.size)
    links = [(own_codes, match.size + _appearances(match, spellings, exact=policy.exact or key.kind != "identity"))]
    if key.name in layout.aliases:
        merged, _ = aliases.merge(
            spellings, np.ones(match.size, bool), layout.aliases[key.name], policy.na, policy.exact
        )
        links.append((own_codes, merged))
    return match.recoded(gather(components(2 * match.size, links), own_codes))._replace(size=2 * match.size)
