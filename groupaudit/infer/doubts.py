"""The last step of inference: refuse a guess that the finished data speaks against."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from groupaudit.arrays.counting import crosstab, has_repeats, tally
from groupaudit.build.layout import Layout
from groupaudit.build.tables import FOLD, PATH
from groupaudit.errors import AuditError
from groupaudit.infer.columns import all_columns
from groupaudit.infer.draft import nothing_to_check
from groupaudit.infer.key_doubts import doubt_about
from groupaudit.infer.recorded import RECORDED
from groupaudit.infer.unclaimed import read_unclaimed, unclaimed_names
from groupaudit.infer.vocabulary import PEOPLE, convention
from groupaudit.model.blocks import find_blocks
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset, Key
from groupaudit.model.shell import quoted
from groupaudit.model.split import Split
from groupaudit.rules.overlap import Overlap
from groupaudit.rules.view import SplitView
from groupaudit.wording import counted

_MOST_COARSENING = 10
"""A recognised key may not cut the number of blocks by this factor when a split is drawn."""


def refuse_doubtful_guesses(layout: Layout, data: Dataset) -> None:
    if layout.spec.sides.fold is None:
        for split in data.splits:
            if split.folds_of is not None:
                _refuse_repeats_taken_for_folds(layout, split, data.instances)
    if layout.needs_claim:
        _refuse_nothing_to_check(layout, data)
        _refuse_people_on_two_sides(layout, data)


def _refuse_nothing_to_check(layout: Layout, data: Dataset) -> None:
    """With no key, a row on two sides is still a leak. But rows that are all distinct prove nothing."""
    if data.keys or layout.spec.claim.time:
        return
    views = (SplitView(data, position) for position in range(len(data.splits)))
    fails_anyway = any(repeated.overlap.codes for view in views for repeated in view.repeated_ids)
    if layout.spec.claim.baseline or not fails_anyway:
        raise nothing_to_check(layout.store.stacks, all_columns(layout.store.stacks))


def weigh_recognised_keys(layout: Layout, data: Dataset) -> Dataset:
    """Ask about a key that may be no identity, if the result would rest on it. If a sure key fails too, note it."""
    keys = _recognised_keys(layout, data) if layout.needs_claim else []
    doubts = {key.name: doubt_about(key, [other for other in keys if other is not key]) for key in keys}
    doubted = [name for name, doubt in doubts.items() if doubt]
    if not doubted:
        return data
    sure = [name for name in doubts if name not in doubted]
    if data.splits:
        views = [SplitView(data, position) for position in range(len(data.splits))]
        overlapping = {name for name in doubts for view in views if view.overlap(name).codes}
        if overlapping.isdisjoint(doubted):
            return data
        if not overlapping.isdisjoint(sure):
            return _with_doubts(data, {name: doubts[name] for name in doubted if name in overlapping})
    causes = [f"{name} is named like an identity, but {doubts[name]}" for name in doubted]
    without = _key_flags(sure) or "--key COLUMN"
    raise AuditError(
        "; ".join(causes),
        f"Say what must stay on one side: {without} if it is no identity, {_key_flags(list(doubts))} if it is one, "
        f"or --key OUTER/{doubted[0]} if it is one only within another column.",
    )


def _with_doubts(data: Dataset, doubts: Mapping[str, str | None]) -> Dataset:
    notes = [f"{name} {doubt}, so it may be no identity, and sharing it no leak" for name, doubt in doubts.items()]
    interpretation = data.interpretation._replace(
        notes=(*data.interpretation.notes, *notes), doubted_keys=tuple(doubts)
    )
    return replace(data, interpretation=interpretation)


def refuse_unsure_claim(layout: Layout, data: Dataset) -> None:
    """Before a split is repaired, ask about whatever may be wrongly among the keys, or missing from them."""
    doubted = data.interpretation.doubted_keys
    if doubted:
        recognised = data.interpretation.recognised_keys
        sure = [name for name in recognised if name not in doubted]
        raise AuditError(
            f"{' and '.join(doubted)} may be no identity, and a repair would rest on it",
            f"Say what must stay on one side: {_key_flags(sure)}, or {_key_flags(recognised)}.",
        )
    refuse_people_across_blocks(layout, data)


def _refuse_people_on_two_sides(layout: Layout, data: Dataset) -> None:
    """Ask about a column that may be a key and crosses sides, if the audit could otherwise pass."""
    reasons = _unclaimed(layout)
    if not reasons or not data.splits:
        return
    views = [SplitView(data, position) for position in range(len(data.splits))]
    if not layout.spec.claim.baseline and any(map(_has_overlap, views)):
        return
    for name, reason in reasons.items():
        column = read_unclaimed(name, layout, data)
        if column and any(Overlap(view.spread(column), view.split.allowances(None)).codes for view in views):
            raise _unclaimed_error(f"{name} {reason} and has values on two sides", name, layout, data)


def refuse_people_across_blocks(layout: Layout, data: Dataset) -> None:
    """Before rows are given new sides, ask about a column that may be a key and that the blocks would cut through."""
    reasons = _unclaimed(layout)
    if not reasons:
        return
    ties = [(key.identities.edges, key.identities.size) for key in data.apart_keys]
    blocks, block_count = find_blocks(ties, data.rows)
    for name, reason in reasons.items():
        column = read_unclaimed(name, layout, data)
        if column is None:
            continue
        cells = crosstab(column.edges.target, column.size, column.edges.carry(blocks), block_count)
        if has_repeats(cells.a, column.size):
            raise _unclaimed_error(f"{name} {reason} and could end up on two sides", name, layout, data)


def _unclaimed(layout: Layout) -> dict[str, str]:
    return unclaimed_names(layout.spec, keys=layout.keys, guesses=layout.guesses, unused=layout.unused_columns)


def _has_overlap(view: SplitView) -> bool:
    shares_rows = any(repeated.overlap.codes for repeated in view.repeated_ids)
    return shares_rows or any(view.overlap(key.name).codes for key in view.data.apart_keys)


def _unclaimed_error(cause: str, name: str, layout: Layout, data: Dataset) -> AuditError:
    recognised = [key.name for key in _recognised_keys(layout, data)]
    if_shared = _key_flags(recognised) or f"--key {quoted(name)} --allow-overlap {quoted(f'{name}:SIDE,SIDE')}"
    return AuditError(
        f"{cause}, but it is not among the keys",
        f"Say what must stay on one side: {_key_flags([*recognised, name])} if {name} must, "
        f"or {if_shared} if it may be shared.",
    )


def _recognised_keys(layout: Layout, data: Dataset) -> list[Key]:
    names = {guess.value for guess in layout.guesses if guess.option == "--key" and guess.evidence != RECORDED}
    return [key for key in data.apart_keys if key.name in names]


def _key_flags(names: Sequence[str]) -> str:
    return " ".join(f"--key {quoted(name)}" for name in names)


def refuse_coarse_keys(layout: Layout, data: Dataset) -> None:
    """Before a split is drawn, refuse a recognised key that names no person and ties the rows into a few blocks.

    With three hospitals, 80/20 would otherwise become one hospital against two, which nobody asked for.
    """
    refuse_people_across_blocks(layout, data)
    keys = _recognised_keys(layout, data)
    if len(keys) < 2:
        return
    likeliest = [key for key in keys if convention(key.name, PEOPLE)]
    likeliest = likeliest or [max(keys, key=lambda key: key.identities.size)]
    others = [key for key in keys if not any(key is likely for likely in likeliest)]
    fine = _count_blocks(data, likeliest)
    coarse = _count_blocks(data, keys) if others else fine
    if fine < _MOST_COARSENING * coarse or not coarse:
        return
    culprit = min(others, key=lambda key: _count_blocks(data, [*likeliest, key]))
    names = [key.name for key in likeliest]
    raise AuditError(
        f"It is not clear what the sides should keep apart: {' and '.join(names)} gives "
        f"{counted(fine, 'block')}, and keeping {culprit.name} apart too leaves {coarse:,}",
        f"Say which you mean: {_key_flags(names)}, or {_key_flags([*names, culprit.name])}.",
    )


def _count_blocks(data: Dataset, keys: Sequence[Key]) -> int:
    _, count = find_blocks([(key.identities.edges, key.identities.size) for key in keys], data.rows)
    return count


def _refuse_repeats_taken_for_folds(layout: Layout, folds: Split, row_ids: Sequence[CodedColumn]) -> None:
    """If most rows are in several folds, each fold is more likely a whole split of its own."""
    for column in row_ids:
        cells = crosstab(folds.per_placement(column.edges.target), column.size, folds.side, len(folds.sides))
        folds_of_row = tally(cells.a, column.size)
        if 2 * np.count_nonzero(folds_of_row > 1) > np.count_nonzero(folds_of_row):
            per = PATH if layout.sides.fold == FOLD else layout.sides.fold
            raise AuditError(
                f"Most values of {column.name} recur across the folds of {layout.manifest.name}",
                f"If each fold is a split of its own, add --per {per}.",
            )
