"""Rules about rows that cannot be judged, without which a pass would mean little."""

from collections.abc import Iterator

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import mark, tally
from groupaudit.model.dataset import Key
from groupaudit.model.findings import Example, Finding, Severity
from groupaudit.rules.view import EXAMPLES, SplitView
from groupaudit.rules.wording import are, have, rows_on_sides, side_label
from groupaudit.wording import counted, listed, percent

_POLICIES = {
    "fail": "",
    "exclude": ", and --missing exclude leaves them out of its check",
    "block": ", and --missing block makes them one identity",
}


def missing_identity(view: SplitView) -> Iterator[Finding]:
    policy = view.data.interpretation.missing_policy
    for key in view.data.keys:
        if not len(placements := view.among(key.missing)):
            continue
        cells, rows = view.spreads[key.name].cells, view.count(placements)
        known = tally(cells.b[cells.a != key.placeholder], len(view.split.sides))
        blind = [side_label(side.name) for side, count in zip(view.split.sides, known, strict=True) if not count]
        message = f"{rows_on_sides(view, placements)} {have(rows)} no {key.name}{_POLICIES[policy]}"
        fix = "fill them in, or choose --missing exclude or --missing block. If NA or -1 is a real id, add --na ''"
        if policy != "fail":
            message += f"; that leaves {listed(blind, 4)} with no known {key.name}" * bool(blind)
            fix = "fill them in: until then they could hide a leak"
        severity: Severity = "error" if policy == "fail" or blind else "warning"
        yield Finding(
            "missing-identity", severity, message, fix, key=key.name, rows=rows, examples=view.examples(placements)
        )


def damaged_identity(view: SplitView) -> Iterator[Finding]:
    for key in (key for key in view.data.keys if len(key.damaged)):
        spread = view.spreads[key.name]
        damaged = mark(key.damaged, spread.size) & mark(spread.cells.a, spread.size)
        if count := int(np.count_nonzero(damaged)):
            flagged = damaged[spread.edges.target]
            yield Finding(
                "damaged-identity",
                "error",
                f"{counted(count, f'{key.name} value')} {are(count)} a rounded float or a Python value as text",
                "export the ids again as plain text, and lists as lists (Parquet or JSON)",
                key=key.name,
                identities=count,
                rows=spread.rows(flagged),
                examples=view.crossings(spread, flagged, key.identities),
            )


def ambiguous_row(view: SplitView) -> Iterator[Finding]:
    for key in view.data.keys:
        if len(placements := view.among(key.ambiguous)):
            rows = view.count(placements)
            yield Finding(
                "ambiguous-row",
                "error",
                f"{rows_on_sides(view, placements)} {are(rows)} given more than one {key.name}",
                "make the tables agree. If a row really has several, give them as a list or with --key NAME=a,b",
                key=key.name,
                rows=rows,
                examples=tuple(view.example(each, _all_identities(view, key, each)) for each in placements[:EXAMPLES]),
            )


def _all_identities(view: SplitView, key: Key, placement: int) -> str | None:
    edges = view.spreads[key.name].edges
    names = sorted(filter(None, map(key.identities.show, edges.target[edges.sources() == placement][:20])))
    return listed(names, 4) or None


def unknown_row(view: SplitView) -> Iterator[Finding]:
    if len(placements := view.among(view.data.unknown)):
        rows = view.count(placements)
        yield Finding(
            "unknown-row",
            "error",
            f"{rows_on_sides(view, placements)} {are(rows)} not in the membership table",
            "add them to it, or align the spelling of the ids with --derive",
            rows=rows,
            examples=view.examples(placements),
        )


def unassigned_row(view: SplitView) -> Iterator[Finding]:
    if rows := view.data.count(view.split.unassigned):
        yield Finding(
            "unassigned-row",
            "error",
            f"{counted(rows, 'row')} {have(rows)} no side or fold",
            "give them one, or put them on the side `excluded` (--side excluded= does that for blanks)",
            rows=rows,
            examples=_sideless(view, view.split.unassigned),
        )


def excluded_rows(view: SplitView) -> Iterator[Finding]:
    if rows := view.data.count(view.split.excluded):
        share = percent(rows, rows + view.rows + view.data.count(view.split.unassigned))
        message = f"{counted(rows, 'row')} ({share}) {are(rows)} excluded, and no rule judges them"
        yield Finding("excluded-rows", "warning", message, "state the exclusion beside the results", rows=rows)


def empty_side(view: SplitView) -> Iterator[Finding]:
    if names := view.split.empty_sides:
        message = f"{listed(names)} {are(len(names))} named as a side but {have(len(names))} no rows"
        yield Finding("empty-side", "warning", message, "check that the file was written whole")


def _sideless(view: SplitView, rows: Ints) -> tuple[Example, ...]:
    return tuple(Example(*view.data.place(row), view.data.row_id(row), None) for row in rows[: 2 * EXAMPLES].tolist())
