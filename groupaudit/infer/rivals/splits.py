"""Splits are audited apart. Ask if that keeps rows apart which should have been compared."""

import re

from groupaudit.arrays.counting import mark
from groupaudit.build.layout import Layout
from groupaudit.build.splits import file_of, outer_splits
from groupaudit.build.tables import PATH, SET, SIDE, SPLIT
from groupaudit.infer.files.samples import NEARLY_ALL
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset
from groupaudit.model.interpretation import Question, answer
from groupaudit.model.split import Split


class _Stage:
    """The identities of a split that some files hold."""

    def __init__(self, path: str, split: Split, column: CodedColumn) -> None:
        self.path = path
        self.has_test = any(side.role == "test" for side in split.sides)
        edges = column.edges.pick(split.rows)
        is_held_out = edges.carry(split.is_on(lambda side: side.role == ("test" if self.has_test else "val")))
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
    for column in [key.identities for key in data.apart_keys] or data.instances:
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
