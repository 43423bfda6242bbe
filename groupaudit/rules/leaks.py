"""Rules about which sides an identity is on."""

import shlex
from collections.abc import Callable, Iterator

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import mark
from groupaudit.columns.spelling import shared_only
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Key
from groupaudit.model.findings import Finding, Severity
from groupaudit.rules.overlap import Overlap, Spread
from groupaudit.rules.view import SplitView
from groupaudit.rules.wording import are, rows_on_sides, worst_pair
from groupaudit.wording import counted


def overlap_finding(
    view: SplitView,
    overlap: Overlap,
    column: CodedColumn,
    subject: str,
    rule: str,
    fix: str,
    key: str | None = None,
    severity: Severity = "error",
    identity: Callable[[int], str | None] | None = None,
) -> Finding:
    pairs, examples = overlap.pairs(), view.crossings(overlap.spread, overlap.flagged, column, identity)
    only = overlap.codes == 1 and identity is None and column.show(overlap.cells.a[0])
    what = f"{subject} {only}" if only else counted(overlap.codes, f"{subject} value" if key else subject)
    message = f"{what} {are(overlap.codes)} in {worst_pair(view, pairs)}"
    return Finding(
        rule,
        severity,
        message,
        fix,
        key=key,
        identities=overlap.codes,
        rows=overlap.rows,
        pairs=pairs,
        examples=examples,
    )


def identity_overlap(view: SplitView) -> Iterator[Finding]:
    if broken := [key for key in view.data.apart_keys if view.overlap(key.name).codes]:
        fix = _remedy(view)
        for key in broken:
            yield overlap_finding(
                view, view.overlap(key.name), key.identities, key.name, "identity-overlap", fix, key.name
            )


def _remedy(view: SplitView) -> str:
    """Mend a split that leaks a little, and start again if it leaks a lot."""
    data, sides, arguments = (
        view.data,
        view.split.sides,
        shlex.join(view.data.interpretation.arguments or ["MANIFEST..."]),
    )
    if len(data.splits) > 1 or data.weight is not None:
        return "make the splits again by whole blocks, with `groupaudit split`"
    has_roles = all(side.role for side in sides)
    swamping = view.block_rows.max() > view.side_rows.max()
    if max(view.overlap(key.name).rows for key in data.apart_keys) <= view.rows / 2 and (has_roles or not swamping):
        strategy = "drop-train" if swamping else "move"
        words = shlex.join(data.interpretation.side_arguments)
        return f"groupaudit repair {f'{arguments} {words}'.strip()} --strategy {strategy} -o fixed.csv"
    if swamping:
        return f"see what ties the rows together: groupaudit blocks {arguments}"
    shares = [f"{side.name}={rows / view.rows:.3g}" for side, rows in zip(sides, view.side_rows, strict=True)]
    sizes = f"--sizes {shlex.quote(','.join(shares))}" if has_roles else f"--folds {len(sides)}"
    return f"groupaudit split {arguments} {sizes} -o fixed.csv"


def waived(view: SplitView) -> Iterator[Finding]:
    for key in view.data.apart_keys:
        spread, used = view.spreads[key.name], []
        for waiver in (each for each in view.data.waivers if each.key == key.name):
            own = spread.cells.where(
                (spread.cells.a == waiver.identity) & np.isin(spread.cells.b, waiver.sides[view.position])
            )
            if len(own.a) > 1:
                used.append((waiver, own))
        if used:
            notes = [
                f"{key.name} {key.identities.show(waiver.identity) or f'(waiver {waiver.number})'} "
                f"in {' and '.join(view.split.sides[side].name for side in own.b)}: {waiver.reason}"
                for waiver, own in used
            ]
            cells = {cell for _, own in used for cell in zip(*own, strict=True)}
            rows = sum(count for *_, count in cells)
            identities = len({waiver.identity for waiver, _ in used})
            view.used_waivers.update(waiver.number for waiver, _ in used)
            yield Finding(
                "identity-overlap", "waived", "; ".join(notes), key=key.name, identities=identities, rows=int(rows)
            )


def lookalike_identity(view: SplitView) -> Iterator[Finding]:
    for key in view.data.keys:
        if key.lookalikes is None:
            continue
        spread = view.spreads[key.name]
        if (rivals := shared_only(np.where(mark(spread.cells.a, spread.size), key.lookalikes, -1))) is None:
            continue
        if (overlap := Overlap(spread.recoded(rivals), view.split.allowances(key.name))).codes:
            yield overlap_finding(
                view,
                overlap,
                key.identities,
                f"look-alike {key.name}",
                "lookalike-identity",
                "give each identity one spelling, or add --exact if these really are different",
                key.name,
                identity=_spelling(spread, rivals, overlap, key),
            )


def _spelling(spread: Spread, rivals: Ints, overlap: Overlap, key: Key) -> Callable[[int], str | None]:
    def spelling(edge: int) -> str | None:
        placement = overlap.spread.edges.sources()[edge]
        own = spread.edges.target[spread.edges.sources() == placement]
        return key.identities.show(own[rivals[own] == overlap.spread.edges.target[edge]][0])

    return spelling


def scoped_overlap(view: SplitView) -> Iterator[Finding]:
    for key in view.data.apart_keys:
        if (part := key.last_part) and (overlap := Overlap(view.spread(part), view.split.allowances(key.name))).codes:
            fix = f"if {part.name} ids are global, this is a leak: check with --key {shlex.quote(part.name)}"
            yield overlap_finding(view, overlap, part, part.name, "scoped-overlap", fix, key.name, "warning")


def unenrolled_identity(view: SplitView) -> Iterator[Finding]:
    for key in (key for key in view.data.keys if key.claim == "seen"):
        spread, is_train = view.spreads[key.name], np.array([side.role == "train" for side in view.split.sides])
        strangers = spread.has(~is_train) & ~spread.has(is_train)
        if count := int(np.count_nonzero(strangers)):
            flagged = strangers[spread.edges.target]
            placements = np.flatnonzero(spread.edges.touching(flagged))
            yield Finding(
                "unenrolled-identity",
                "error",
                f"{counted(count, f'{key.name} value')} {are(count)} tested but never in train: "
                f"{rows_on_sides(view, placements)}",
                "enrol them with training rows, or put their rows on the side `excluded`",
                key=key.name,
                identities=count,
                rows=view.count(placements),
                examples=view.crossings(spread, flagged, key.identities),
            )
