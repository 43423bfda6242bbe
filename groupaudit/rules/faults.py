"""The phrases, and the kinds of fault, that several rules share.

A fault points at its rows twice: a few are examples, and all of them are offenders.
"""

from collections.abc import Callable, Iterator

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import Cells, crosstab, how_many, mark, no_codes
from groupaudit.arrays.edges import Edges
from groupaudit.model.column import CodedColumn
from groupaudit.model.findings import MAX_PAIRS, Example, Offenders, Pair, Severity
from groupaudit.rules.overlap import Overlap, Spread, count_codes, placements_in
from groupaudit.rules.rule import Fault, Faults
from groupaudit.rules.view import SplitView
from groupaudit.wording import are, counted, listed, percent, shortened

FEW = 3
"""Examples show this many identities, each on this many sides. A message names this many of anything but sides."""
MOST_LONE_EXAMPLES = 2 * FEW
"""Examples show this many rows, where each is at fault on its own."""
MOST_NAMED_SIDES = 4


def side_label(side: str) -> str:
    """Name a side in a message. A side that is a number is a fold."""
    if side.removeprefix("-").isdigit():
        return f"fold {shortened(side)}"
    return shortened(side)


def named_sides(view: SplitView, chosen: Bools, most: int = MOST_NAMED_SIDES) -> str:
    """Name the first few of the chosen sides."""
    return listed([side_label(view.side_names[side]) for side in np.flatnonzero(chosen)], most)


def rows_on_sides(view: SplitView, placements: Ints) -> str:
    """Count some placements, as in "5 rows (2 in train, 3 in test)"."""
    counts = view.per_side(placements).tolist()
    sides = [f"{count:,} in {side_label(side)}" for side, count in zip(view.side_names, counts, strict=True) if count]
    return f"{counted(sum(counts), 'row')} ({listed(sides, MOST_NAMED_SIDES)})"


def example(view: SplitView, placement: int, identity: str | None = None, note: str | None = None) -> Example:
    row = int(view.split.rows_of(np.array([placement]))[0])
    side = view.side_names[view.split.side[placement]]
    return Example(*view.data.place(row), view.data.row_id(row), side, identity, note)


def first_edges(view: SplitView, edges: Edges) -> Iterator[tuple[int, int]]:
    """Choose the placement and code of each example: the first few codes in file order, each on its first few sides."""
    for code in _first_few(edges.target):
        placements = edges.where(edges.target == code).sources()
        for _, position in sorted(_first_few(view.split.side[placements]).items()):
            yield placements[position], code


def _first_few(values: Ints) -> dict[int, int]:
    """Find the first few distinct values, and the position at which each first occurs."""
    found: dict[int, int] = {}
    is_new = np.ones(len(values), bool)
    while len(found) < FEW and is_new.any():
        position = int(is_new.argmax())
        found[values[position]] = position
        is_new &= values != values[position]
    return found


def offending_placements(view: SplitView, placements: Ints) -> Offenders:
    """List some placements whose fault lies in no identity."""
    placements = np.sort(placements)
    return Offenders(
        row=view.split.rows_of(placements).astype(np.int32),
        side=view.split.side[placements],
        identity=no_codes(len(placements)),
        side_names=tuple(view.side_names),
        column=None,
    )


def offending_edges(view: SplitView, culprits: CodedColumn) -> Offenders:
    """List the edges of a column that leads from placements."""
    offenders = offending_placements(view, culprits.edges.sources())
    return offenders._replace(identity=culprits.edges.target.astype(np.int32), column=culprits.name)


def offending_sideless_rows(rows: Ints) -> Offenders:
    """List some rows of the data that a split puts on no side."""
    nothing = no_codes(len(rows))
    return Offenders(row=rows.astype(np.int32), side=nothing, identity=nothing, side_names=(), column=None)


def rows_fault(
    view: SplitView, rows: Ints, verb: Callable[[int], str], problem: str, advice: str, severity: Severity = "error"
) -> Faults:
    """Describe those of these rows that the split places, if any, as in "1 row (1 in test) has `problem`".

    Each is at fault on its own.
    """
    placements = view.among(rows)
    count = view.count(placements)
    if count:
        yield Fault(
            f"{rows_on_sides(view, placements)} {verb(count)} {problem}",
            advice,
            rows=count,
            examples=tuple(example(view, placement) for placement in placements[:MOST_LONE_EXAMPLES]),
            offenders=lambda: offending_placements(view, placements),
            severity=severity,
        )


def cells_fault(view: SplitView, spread: Spread, cells: Cells, message: str, advice: str = "") -> Fault:
    """Describe some cells of a spread, with no examples."""
    return Fault(
        message,
        advice,
        identities=count_codes(cells),
        rows=int(cells.weight.sum()),
        offenders=lambda: offending_edges(view, spread.where(spread.edges_in(cells))),
    )


def values_fault(view: SplitView, culprits: CodedColumn, problem: str, advice: str, subject: str = "") -> Fault:
    """Describe the values of a column that has only the edges at fault, as in "2 user values are `problem`"."""
    edges = culprits.edges
    count = how_many(mark(edges.target, culprits.size))
    subject = subject or counted(count, f"{culprits.name} value")
    return Fault(
        f"{subject} {are(count)} {problem}",
        advice,
        identities=count,
        rows=view.count(placements_in(edges)),
        examples=tuple(example(view, placement, culprits.show(code)) for placement, code in first_edges(view, edges)),
        offenders=lambda: offending_edges(view, culprits),
    )


def overlap_fault(view: SplitView, overlap: Overlap, advice: str = "", subject: str = "") -> Fault:
    """Describe an overlap. With no `subject`, the message counts its values, or names the only one."""
    culprits = overlap.spread.where(overlap.flagged)
    first_value = culprits.show(overlap.cells.a[0])
    if not subject and overlap.codes == 1 and first_value:
        subject = f"{culprits.name} {shortened(first_value)}"

    pairs = tuple(_worst_pairs(view, overlap, culprits.edges))
    first, second = pairs[0].sides
    _, leaking_rows = pairs[0].rows
    all_rows = view.side_rows[view.side_names.index(second)]
    share = f"{leaking_rows:,} of {all_rows:,} {side_label(second)} rows ({percent(leaking_rows, all_rows)})"
    where = f"{side_label(first)} and {side_label(second)}: {share}"
    if len(pairs) > 1:
        where = f"two or more sides, most of all {where}"
    return values_fault(view, culprits, f"in {where}", advice, subject)._replace(pairs=pairs)


def _worst_pairs(view: SplitView, overlap: Overlap, edges: Edges) -> Iterator[Pair]:
    """Give the pairs of sides that share the most, the worst first. `edges` are those at fault."""
    sides = view.side_names
    lower, upper = overlap.clashes()
    shared, lower_rows, upper_rows = (
        crosstab(lower.b, upper.b, weight) for weight in (None, lower.weight, upper.weight)
    )
    fans_out = edges.fans_out()
    for position in np.lexsort((-lower_rows.weight - upper_rows.weight, -shared.weight))[:MAX_PAIRS]:
        first = shared.a[position]
        second = shared.b[position]
        rows = int(lower_rows.weight[position]), int(upper_rows.weight[position])
        if fans_out:  # a row with two shared codes is still one row
            in_common = mark(lower.a[(lower.b == first) & (upper.b == second)], overlap.spread.size)
            side_rows = view.per_side(placements_in(edges.where(in_common[edges.target])))
            rows = int(side_rows[first]), int(side_rows[second])
        yield Pair((sides[first], sides[second]), int(shared.weight[position]), rows)


def row_ids_fault(view: SplitView, overlap: Overlap, advice: str) -> Fault:
    """Describe the values of a row id that are on two sides."""
    fault = overlap_fault(view, overlap, advice, subject=counted(overlap.codes, "row"))
    if view.data.ids and view.data.ids[0].name == overlap.spread.column.name:  # every example shows that id already
        return fault._replace(examples=tuple(shown._replace(identity=None) for shown in fault.examples))
    return fault


def new_and_known(view: SplitView, overlap: Overlap, is_new: Bools, describe: Callable[[Overlap], Fault]) -> Faults:
    """Describe the new codes of an overlap, and then those that the baseline lists, if there are any of each."""
    new = overlap.only(is_new)
    if new.codes:
        fault = describe(new)
        yield fault._replace(message=f"{fault.message}, beyond the baseline") if view.baseline else fault
    known = overlap.only(~is_new)
    if known.codes:
        fault = describe(known)
        message = f"{fault.message}, as in the baseline"
        yield fault._replace(message=message, advice="", examples=(), severity="waived")
