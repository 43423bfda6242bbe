"""Warnings about a split that may hold its claim and still mislead."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from groupaudit.arrays.counting import crosstab, tally
from groupaudit.model.findings import Finding
from groupaudit.rules.view import SplitView
from groupaudit.rules.wording import are, side_label
from groupaudit.wording import counted, listed


def no_feasible_split(view: SplitView) -> Iterator[Finding]:
    keys = view.data.apart_keys
    if not any(view.overlap(key.name).codes for key in keys):
        return
    allowed = {pair for key in keys for pair in view.split.allowances(key.name)}
    blocks, needed = view.blocks[1], _most_apart(len(view.split.sides), allowed)
    if blocks < needed:
        yield Finding(
            "no-feasible-split",
            "warning",
            f"the rows form {counted(blocks, 'block')} for {needed} sides that must stay apart, "
            "so no reassignment can pass",
            "narrow the claim, collect more data, or disclose an exclusion. `groupaudit blocks` shows what joins them",
        )


def _most_apart(sides: int, allowed: set[tuple[int, int]]) -> int:
    """How many sides must all be apart from each other. Exact while allowances involve up to 12, else a lower bound."""
    involved = sorted({side for pair in allowed for side in pair})
    for count in range(min(len(involved), 12), 0, -1):
        if any(allowed.isdisjoint(combinations(chosen, 2)) for chosen in combinations(involved[:12], count)):
            return sides - len(involved) + count
    return sides


def vacuous_key(view: SplitView) -> Iterator[Finding]:
    for key in view.data.keys:
        spread = view.spreads[key.name]
        if spread.codes == spread.cells.weight.sum() and spread.edges.first().min() >= 0:
            yield Finding(
                "vacuous-key",
                "warning",
                f"every row has its own {key.name}, so it cannot show a leak: is this the right column?",
                "if it is, add --ignore vacuous-key",
                key=key.name,
                identities=spread.codes,
                rows=view.rows,
            )


def label_support(view: SplitView) -> Iterator[Finding]:
    if (label := view.data.label) is None:
        return
    cells, names = view.label_rows, [side.name for side in view.split.sides]
    labelled = np.flatnonzero(tally(cells.a, len(names)))  # a side with no labels at all has them withheld
    reach = tally(cells.b, label.size)
    short = np.flatnonzero((reach > 0) & (reach < len(labelled)))
    if not len(short):
        return
    support = tally(
        crosstab(view.label_blocks.a % label.size, label.size, view.label_blocks.b, view.blocks[1]).a, label.size
    )
    scarce = int(np.count_nonzero(support[short] < len(labelled))) if view.data.linking_keys else 0
    absent = []
    for code in short[:3]:
        lacking = [side_label(names[side]) for side in np.setdiff1d(labelled, cells.a[cells.b == code])]
        absent.append(f"{label.show(code)} from {listed(lacking, 3)}")
    absent += ["and more"] * (len(short) > 3)
    message = f"{counted(len(short), 'label')} {are(len(short))} absent from a side: {'; '.join(absent)}. "
    if scarce:
        which = (
            "It is" if len(short) == 1 else "All are" if scarce == len(short) else f"{scarce:,} of them {are(scarce)}"
        )
        message += f"{which} in too few blocks to reach all {len(labelled):,} sides"
    else:
        message += "There are enough blocks to avoid that"
    fix = (
        "use fewer sides, merge rare labels or collect more"
        if scarce == len(short)
        else "balance the labels with `groupaudit split`"
    )
    yield Finding("label-support", "warning", message, fix)
