"""Ask if the sides or the splits could be read in another way.

An unused column may hold sides too, as `fold_0` and `is_valid` do, or tell splits apart. And splits that are audited
apart may be the stages of one, whose rows should have been compared.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product

import numpy as np

from groupaudit.arrays.counting import crosstab, has_repeats, how_many, mark
from groupaudit.build.layout import Layout
from groupaudit.build.splits import file_of, outer_splits
from groupaudit.build.tables import FOLD, PATH, SET, SIDE, SPLIT
from groupaudit.build.values.keys import read_column
from groupaudit.columns.coding import number_pairs
from groupaudit.errors import AuditError
from groupaudit.formats.table import Table
from groupaudit.infer.columns.sides import sides_of_files
from groupaudit.infer.files.samples import NEARLY_ALL
from groupaudit.infer.words import DRAW_WORDS, FLAGS, FOLDS, SIDE_WORDS, SIDES, role_of, words_in
from groupaudit.model.column import CodedColumn, all_texts
from groupaudit.model.dataset import Dataset
from groupaudit.model.interpretation import Question, answer
from groupaudit.model.names import column_name
from groupaudit.model.split import Split
from groupaudit.rules.overlap import Spread
from groupaudit.rules.view import SplitView
from groupaudit.wording import listed

_FOLD_WORDS = {*FOLDS, "folds", "cv", "split"}
_QUALIFIERS = {"k", "id", "idx", "index", "no", "num", "inner", "outer", "strat", "stratified", "group", "seed"}
_FLAG_WORDS = {"is", "in", "for", "use", "flag", "mask", "set", *SIDE_WORDS}
_PROPOSING_WORDS = {"splits", "side", "cohort", "phase", "stage", "mode", "usage", "role", "dataset"}.union(
    SIDE_WORDS, SIDES, _FOLD_WORDS, DRAW_WORDS
)
"""Only a column with one of these in its name is read, so that other columns cost nothing."""
_SUPERSEDED_WORDS = {"old", "orig", "original", "prev", "previous", "former"}
_MOST_SIDES = 50
_NUMBER = re.compile(r"-?[0-9.,]+")


def ask_about_side_columns(layout: Layout, data: Dataset) -> None:
    """Ask if such a column divides an identity, unless the options have already said where the sides are."""
    stated = layout.spec.sides
    sides = layout.sides.sides
    are_stated = all(source.stated_side is not None for source in layout.manifest.inputs)
    if stated.sides or (stated.fold and not sides) or are_stated:
        return
    dividing = [column.name for column in _proposed(layout, data) if _are_sides(column) and _divides(column, data)]
    if not dividing:
        return

    further = answer("--split", dividing, "these hold sides too")
    alone = answer("--split" if sides else "--fold", sides or layout.sides.placing, "only these are the sides")
    answers = [alone + further, alone]
    if SIDE in sides:
        answers = [further[:1], sides_of_files(layout.manifest)]
    raise Question(
        f"{listed(dividing)} may hold sides too, and some identity is on two of those",
        "Say which columns count with --split, or name the side of each file, as in train=PATH.",
        answers=answers,
    )


def ask_about_repeats(layout: Layout, data: Dataset) -> None:
    """Ask if the same rows are placed again under each value of a column, or in each fold."""
    if layout.spec.sides.per or layout.spec.sides.fold or not layout.sides.sides:
        return
    fold = layout.sides.fold or ""
    for position, split in enumerate(data.splits[:2]):
        view = SplitView(data, position)
        overlaps = view.repeated_ids
        if not overlaps and split.folds_of is None:
            overlaps = [view.overlap(key) for key in data.apart_keys]
        for overlap in overlaps:
            if 2 * overlap.codes <= overlap.spread.codes:
                continue
            if split.folds_of is not None:
                raise _is_each_a_split("fold", SET if fold == FOLD else fold, layout)
            for column in _proposed(layout, data, also=fold):
                if _lists_each_once(column, overlap.spread) and not any(map(role_of, _values(column))):
                    raise _is_each_a_split(column.name, column.name, layout)


def _is_each_a_split(what: str, column: str, layout: Layout) -> Question:
    return Question(
        f"Most rows of {layout.manifest.name} recur under each {what}",
        f"If each is a split of its own, add --per {column}.",
        answers=[answer("--per", [column], "the same rows are placed again under each of its values")],
    )


def _lists_each_once(column: CodedColumn, ids: Spread) -> bool:
    """Tell whether a column is named for draws, and has nearly all the ids under each of its values, once."""
    values = ids.edges.carry(ids.split.per_placement(column.edges.first()))
    cells = crosstab(ids.edges.target, values)
    is_named = any(word in DRAW_WORDS for word in words_in(column.name))
    has_nearly_all = len(cells.a) > NEARLY_ALL * ids.codes * column.size > ids.codes
    return is_named and has_nearly_all and cells.weight.max() == 1


def _proposed(layout: Layout, data: Dataset, also: str = "") -> Iterator[CodedColumn]:
    """Yield the unused columns of the manifest that have a word for sides or splits in their name, and few values."""
    words = {name: set(words_in(name)) for name in filter(layout.manifest.has, (*layout.unused_columns, also))}
    names = [name for name, own in words.items() if own & _PROPOSING_WORDS and not own & _SUPERSEDED_WORDS]
    may_hold_numbers = [name for name in names if not words[name].isdisjoint([*_FOLD_WORDS, *DRAW_WORDS])]
    measurements = _holding_numbers(layout.manifest.tables[0], [name for name in names if name not in may_hold_numbers])
    names = [name for name in names if name not in measurements]
    if names[1:]:
        with suppress(AuditError):
            layout.store.load([layout.store.everywhere(*names)])
    for name in names:
        with suppress(AuditError):  # A column that cannot be read, such as one of records, holds no sides.
            column = read_column(name, layout.store, layout, data)
            if column.size <= _MOST_SIDES:
                yield column


def _holding_numbers(table: Table, names: Sequence[str]) -> set[str]:
    """Find the columns whose first rows have several numbers other than 0 and 1, as the results of a `test_7` do."""
    stored = set(map(column_name, table.names))
    names = [name for name in names if name in stored and not table.encoding_of(name)]
    found = set()
    with suppress(AuditError):
        for name, cells in zip(names, table.first_rows(names) if names else (), strict=False):
            if len(set(filter(_NUMBER.fullmatch, map(str, cells.to_pylist()))) - FLAGS) > 2:
                found.add(name)
    return found


def _values(column: CodedColumn) -> set[str]:
    return set(map(str.lower, all_texts(column).to_pylist())) - {""}


def _are_sides(column: CodedColumn) -> bool:
    """Tell whether a column holds side words, or flags, marks or numbers under a name that says nothing else."""
    values = _values(column)
    roles = set(filter(None, map(role_of, values)))
    if len(roles) > 1 or (len(values) == 1 and roles - {"train"}):
        return True
    words = set(words_in(column.name))
    if (values <= FLAGS or len(values) == 1) and words.intersection(SIDE_WORDS):
        return words <= _FLAG_WORDS
    are_numbers = all(value.removeprefix("-").isdecimal() for value in values)
    return are_numbers and bool(words & _FOLD_WORDS) and words <= _FOLD_WORDS.union(_QUALIFIERS, SIDE_WORDS)


def _divides(column: CodedColumn, data: Dataset) -> bool:
    """Tell whether an identity has two of the column's values within one side. Across sides, it is a finding anyway."""
    values = column.edges.first()
    if how_many(mark(values, column.size)) == 1:  # It marks some rows, and leaves the others blank.
        values = (values >= 0).astype(np.int32)
    for key, split in product(data.apart_keys or data.instances, data.splits):
        if split.folds_of is None:
            edges = key.edges.pick(split.rows)
            on_side, _ = number_pairs(edges.target, edges.carry(split.side))
            cells = crosstab(on_side, edges.carry(split.per_placement(values)))
            if has_repeats(cells.a):
                return True
    return False


class _Stage:
    """The identities of a split that some files hold."""

    def __init__(self, path: str, split: Split, column: CodedColumn) -> None:
        self.path = path
        self.has_test = split.with_role("test").any()
        edges = column.edges.pick(split.rows)
        is_held_out = edges.carry(split.is_on("test" if self.has_test else "val"))
        self.listed = mark(edges.target, column.size)
        self.held_out = mark(edges.target[is_held_out], column.size)
        """Those on the test side, or without one on the validation side."""

    def follows(self, first: "_Stage") -> bool:
        """Tell whether this split seems to divide what the first left for training."""
        if self.path == first.path or not first.held_out.any():
            return False
        if first.has_test and not self.has_test:
            return True
        training = first.listed & ~first.held_out
        has_the_training_rows = self.listed[training].sum() >= NEARLY_ALL * training.sum() > 0
        return bool(has_the_training_rows and self.listed[first.held_out].mean() <= 0.5)


def ask_about_stages(layout: Layout, data: Dataset) -> None:
    """Ask if a split was made in two stages, and the second uses what the first held out."""
    if len(data.splits) < 2 or layout.spec.sides.per or not layout.manifest.has(SPLIT):
        return
    splits = [(file_of(split, data), split) for split in outer_splits(data)]
    is_one_series = len({re.sub(r"[0-9]+", "0", path) for path, _ in splits}) == 1
    if is_one_series and (len(splits) > 2 or not any(table.split for table in layout.manifest.tables)):
        return
    for column in data.apart_keys or data.instances:
        stages = [_Stage(path, split, column) for path, split in splits]
        for second in stages:
            # In nested folds, a second stage need only keep clear of one first stage: its own.
            firsts = list(filter(second.follows, stages))
            if firsts and all((first.held_out & second.listed).any() for first in firsts):
                is_a_file_each = all(source.table.split or not source.has(SIDE) for source in layout.manifest.inputs)
                per = PATH if is_a_file_each else SET
                raise Question(
                    f"{second.path} seems to divide the training rows of {firsts[0].path}, "
                    f"but has some {column.name} that is held out there",
                    "If they are two stages of one split, that is a leak: put all the sides in one file to see it. "
                    f"If they are separate splits, add --per {per}.",
                    answers=[answer("--per", [per], "they are separate splits")],
                )
