"""Choose the fix for identities that are on two sides.

A fix keeps the whole claim, and leaves the test side alone if it can. It has a command only if that is sure to work:
the second half of this file foresees whether `repair` or `split` would succeed, and in doubt the answer is no.
"""

from collections.abc import Sequence
from itertools import count
from pathlib import PurePath

import numpy as np

from groupaudit.arrays import Bools
from groupaudit.arrays.counting import crosstab, gather, heaviest, how_many, mark, tally
from groupaudit.model.blocks import claim_ties, find_blocks, identified, lists_groups, output_lines, whole_lines
from groupaudit.model.dataset import Dataset, Key
from groupaudit.model.findings import KEY_OVERLAPS, Fix
from groupaudit.model.names import ROLES
from groupaudit.model.shell import quoted
from groupaudit.model.split import Split
from groupaudit.rules.rule import Results
from groupaudit.rules.view import BlockCodes, SplitView

_MENDED_BY_COMMANDS = (*KEY_OVERLAPS, "row-overlap")
"""The errors that `repair` and `split` remove. Any other would stop them."""
_NESTING_SUFFIXES = {".parquet", ".pq", ".json", ".jsonl", ".ndjson"}
"""Files like these may hold lists and records, which a CSV file could not keep."""
MOST_LOST_SHARE = 0.5
"""A repair guts a side if it takes more than this share of its rows."""


def add_fixes(results: Results) -> None:
    """Give each overlap of a key its fix, which depends on all that the rules have found."""
    fix = None
    for position, finding in enumerate(results.findings):
        if finding.rule in KEY_OVERLAPS and finding.severity == "error":
            fix = fix or _fix_for_overlap(results)
            results.findings[position] = finding._replace(fix=str(fix), remedy=fix)


def can_split_again(data: Dataset) -> bool:
    """Tell whether `split` takes this claim. It draws sides that are apart, and knows nothing of time or counts."""
    all_apart = all(key.claim == "apart" for key in data.keys)
    return all_apart and data.timing is None and data.weight is None


def _fix_for_overlap(results: Results) -> Fix:
    """Say how to remove the overlap. If its key was only recognised, first say how to state another claim."""
    recognised = results.data.interpretation.recognised_keys
    doubted = results.data.interpretation.doubted_keys
    if doubted:  # no row should be moved for the sake of a key that may be no identity
        sure = [key for key in recognised if key not in doubted]
        return Fix(
            f"{' and '.join(doubted)} may be no identity. To see how to remove the overlap, check again with "
            f"{_key_flags(sure)}, and add {_key_flags(doubted)} only if it is one"
        )

    fix = _remove_overlap(results)
    overlapping = {error.key for error in results.errors if error.rule == "identity-overlap"}
    shared = [key for key in recognised if key in overlapping]
    if not shared:
        return fix
    if any(split.is_folds for split in results.data.splits):
        other_claim = "name the keys that may not with --key"
    elif len(recognised) == 1:
        other_claim = f"say so with --seen {quoted(shared[0])}, and name any key that may not with --key"
    else:
        choices = []
        for key in shared:  # --seen turns off recognition, so the other keys must be named too
            others = [other for other in recognised if other != key]
            choices.append(f"--seen {quoted(key)} {_key_flags(others)}")
        other_claim = f"say so with {' or with '.join(choices)}"
    return fix._replace(advice=f"if {' or '.join(shared)} may be shared, {other_claim}. Otherwise {fix.advice}")


def _key_flags(keys: Sequence[str]) -> str:
    return " ".join(f"--key {quoted(key)}" for key in keys)


def _remove_overlap(results: Results) -> Fix:
    """Choose the least change that is sure to work, or else give advice."""
    data = results.data
    view = results.first_view
    folds = _folds_of_hold_out(data)
    is_one_split = len(data.splits) == 1
    only_hold_out_fails = folds is not None and all(error.split != folds.name for error in results.errors)
    if data.weight is None and (is_one_split or only_hold_out_fails):
        if any(error.rule not in _MENDED_BY_COMMANDS for error in results.errors):
            return Fix("mend the other errors first, then check again to see how to remove the overlap")
        if _drop_train_is_safe(view, folds):
            return _repair(data, "drop-train", "keep the test side, and exclude the rows that leak into it")
        if is_one_split and not data.baseline and can_split_again(data) and _blocks_decide_alone(view):
            return _reassign_blocks(view)
    if data.baseline:  # a new draw would not keep the known overlaps
        return Fix(
            "put the rows that are new on the side `excluded`. To accept them instead, write the list again with "
            "--report csv=PATH, and put it in the baseline's place"
        )
    if can_split_again(data):
        return Fix("draw the sides again by whole blocks with `groupaudit split`, which replaces every test side")
    return Fix("keep each identity on one side, and put its rows elsewhere on the side `excluded`")


def _reassign_blocks(view: SplitView) -> Fix:
    """Move a few blocks between folds, or draw all sides again, or show why neither can be done."""
    data = view.data
    blocks = _tied_blocks(view)
    # Every block must fit on a side, and each side needs one with a known identity for every key.
    identified_blocks = identified(data.keys, blocks.codes, len(blocks.rows)).sum()
    if blocks.rows.max() > view.side_rows.max() or identified_blocks < view.split.side_count:
        return _command(data, "see what ties the rows together", "blocks")
    output = _output_arguments(data)
    if not view.split.is_folds:
        sizes = zip(view.sides, view.side_rows, strict=True)
        shares = ",".join(f"{side.name}={rows / view.rows:.3g}" for side, rows in sizes)
        return _command(data, "draw a new split, which replaces the test side", "split", "--sizes", shares, *output)
    if _move_is_safe(view, blocks):
        return _repair(data, "move", "move each block to the fold that has most of it")
    fold_count = str(view.split.side_count)
    return _command(data, "draw a new split, which replaces every fold", "split", "--folds", fold_count, *output)


def _repair(data: Dataset, strategy: str, advice: str) -> Fix:
    if data.interpretation.arguments is None:
        return Fix(f"{advice}, with `groupaudit repair` and --strategy {strategy}")
    side_arguments = data.interpretation.side_arguments
    return _command(data, advice, "repair", *side_arguments, "--strategy", strategy, *_output_arguments(data))


def _command(data: Dataset, advice: str, name: str, *options: str) -> Fix:
    """Give advice and the command that follows it. If the inputs cannot be written as words, only name the command."""
    arguments = data.interpretation.arguments
    if arguments is None:
        return Fix(f"{advice}, with `groupaudit {name}`")
    return Fix(advice, command=("groupaudit", name, *arguments, *options))


def _output_arguments(data: Dataset) -> tuple[str, str]:
    """Name an output that is none of the inputs, in a format that can hold their cells."""
    inputs = [PurePath(file.path.lower()) for file in data.interpretation.inputs]
    may_nest = any(_NESTING_SUFFIXES.intersection(path.suffixes) for path in inputs)
    suffix = ".parquet" if may_nest else ".csv"
    if all(".jsonl" in path.suffixes for path in inputs):
        suffix = ".jsonl"
    taken = {path.name for path in inputs}
    name = f"fixed{suffix}"
    numbers = count(2)
    while name in taken:
        name = f"fixed-{next(numbers)}{suffix}"
    return "-o", name


def _folds_of_hold_out(data: Dataset) -> Split | None:
    """Give the folds, if the data is one hold-out and the folds of some of its sides."""
    if len(data.splits) != 2:
        return None
    hold_out, folds = data.splits
    are_its_folds = not hold_out.is_folds and folds.is_folds and folds.folds_of is not None
    return folds if are_its_folds and folds.covered_rows < len(hold_out.side) else None


def _drop_train_is_safe(view: SplitView, folds: Split | None) -> bool:
    """Tell whether `repair --strategy drop-train` would keep the test side whole, gut no other, and keep the claim."""
    data = view.data
    split = view.split
    if not all(side.role for side in split.sides):
        return False
    role_rank = np.array([ROLES.index(side.role) for side in split.sides])
    precedence = np.argsort(np.argsort(role_rank, kind="stable"))
    may_lose = np.where(role_rank == role_rank.max(), 0, MOST_LOST_SHARE * view.side_rows)

    # At most, each code is dropped from all the sides on which it is at fault, but for the one that takes precedence.
    overlaps = [view.overlap(key) for key in data.apart_keys]
    overlaps += view.repeated_ids
    dropped = np.zeros(len(split.side), bool)
    for overlap in overlaps:
        if overlap.codes:
            spread = overlap.spread
            winner = heaviest(overlap.cells._replace(weight=precedence[overlap.cells.b]), spread.size)
            dropped |= spread.edges.touching(overlap.flagged & (spread.side != gather(winner, spread.edges.target)))
    if lists_groups(data):
        dropped = whole_lines(split.per_placement(output_lines(data)), dropped)
    lost = np.flatnonzero(dropped)
    if (view.per_side(lost) > may_lose).any():
        return False

    is_kept = ~mark(split.rows_of(lost), data.rows)
    for mended in filter(None, [split, folds]):
        new_side = np.where(mended.per_placement(is_kept), mended.side, -1)
        if not identified(data.keys, new_side, mended.side_count, among=mended.rows).all():
            return False
    return all(_stays_enrolled(view, key, dropped) for key in data.keys if key.claim == "seen")


def _stays_enrolled(view: SplitView, key: Key, dropped: Bools) -> bool:
    """Tell whether every identity that is tested keeps a row in train."""
    spread = view.spreads[key]
    is_train = view.split.with_role("train")
    enrolled = mark(spread.edges.target[is_train[spread.side] & ~spread.edges.carry(dropped)], spread.size)
    return bool(enrolled[spread.has(~is_train)].all())


def _blocks_decide_alone(view: SplitView) -> bool:
    """Tell whether dealing out the split's blocks anew would be the whole story.

    It would not if some overlap is excused, if rows that are now left out came back, or if `--rest` added rows.
    """
    if view.split.allowed or view.data.waivers or view.split.rows is not None:
        return False
    return bool(view.data.lines(0).target.min() >= 0)


def _tied_blocks(view: SplitView) -> BlockCodes:
    """Find the blocks that the commands deal out. These also keep look-alikes, and rows with one id, together."""
    data = view.data
    has_lookalikes = any(key.lookalikes is not None for key in data.apart_keys)
    if has_lookalikes or view.repeated_ids or lists_groups(data):
        codes, count = find_blocks(claim_ties(data), data.rows)
        return BlockCodes(codes, tally(codes, count))
    return view.blocks


def _move_is_safe(view: SplitView, blocks: BlockCodes) -> bool:
    """Tell whether few rows leak, and `repair --strategy move` would gut no side."""
    keys = view.data.keys
    if max(how_many(view.overlap(key).placements) for key in keys) > MOST_LOST_SHARE * view.rows:
        return False
    side_count = view.split.side_count
    cells = crosstab(blocks.codes, view.split.side)
    home = heaviest(cells, len(blocks.rows))
    lost_rows = tally(cells.b, side_count, cells.weight) - tally(home, side_count, blocks.rows)
    if (lost_rows > MOST_LOST_SHARE * view.side_rows).any():
        return False
    return bool(identified(keys, gather(home, blocks.codes), side_count).all())
