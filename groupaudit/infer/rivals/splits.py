"""Splits are audited apart. Ask if that keeps rows apart which should have been compared."""

import re
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Bools
from groupaudit.arrays.counting import mark
from groupaudit.build.layout import Layout
from groupaudit.build.tables import PATH, SET, SIDE, SPLIT
from groupaudit.errors import AuditError
from groupaudit.infer.files.samples import NEARLY_ALL
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset
from groupaudit.model.questions import Question, answer
from groupaudit.model.split import Split


class _Stage(NamedTuple):
    """The identities of a split that some files hold."""

    path: str
    has_test: bool
    listed: Bools
    held_out: Bools
    """Those on the test side, or without one on the validation side."""

    def follows(self, first: "_Stage") -> bool:
        """Tell whether this split seems to divide what the first left for training."""
        if self.path == first.path or not first.held_out.any():
            return False
        if first.has_test and not self.has_test:
            return True
        training = first.listed & ~first.held_out
        has_the_training_rows = self.listed[training].sum() >= NEARLY_ALL * training.sum() > 0
        return bool(has_the_training_rows and self.listed[first.held_out].mean() <= 1 / 2)


def ask_about_stages(layout: Layout, data: Dataset) -> None:
    """Ask if a split was made in two stages, and the second uses what the first held out."""
    if len(data.splits) < 2 or layout.spec.sides.per or not layout.manifest.has(SPLIT):
        return
    splits = [
        (_file_of(split, data), split) for split in data.splits if split.parent is None and split.folds_of is None
    ]
    is_one_series = len({re.sub(r"[0-9]+", "0", path) for path, _ in splits}) == 1
    if is_one_series and (len(splits) > 2 or not any(table.split for table in layout.manifest.tables)):
        return
    for column in [key.identities for key in data.apart_keys] or data.instances:
        stages = [_stage(path, split, column) for path, split in splits]
        for second in stages:
            # In nested folds, a second stage need only keep clear of one first stage: its own.
            firsts = list(filter(second.follows, stages))
            if firsts and all((first.held_out & second.listed).any() for first in firsts):
                per = (
                    PATH
                    if all(source.table.split or not source.has(SIDE) for source in layout.manifest.inputs)
                    else SET
                )
                raise Question(
                    f"{second.path} seems to divide the training rows of {firsts[0].path}, "
                    f"but has some {column.name} that is held out there",
                    "If they are two stages of one split, that is a leak: put all the sides in one file to see it. "
                    f"If they are separate splits, add --per {per}.",
                    answers=[answer("--per", [per], "they are separate splits")],
                )


def _file_of(split: Split, data: Dataset) -> str:
    return data.place(int(split.rows_of(np.array([split.side.argmin()]))[0])).file


def _stage(path: str, split: Split, column: CodedColumn) -> _Stage:
    has_test = any(side.role == "test" for side in split.sides)
    edges = column.edges.pick(split.rows)
    is_held_out = edges.carry(split.is_on(lambda side: side.role == ("test" if has_test else "val")))
    return _Stage(path, has_test, mark(edges.target, column.size), mark(edges.target[is_held_out], column.size))


def refuse_sides_that_never_meet_train(data: Dataset) -> None:
    """Refuse a split that holds rows out and has no train side, while training rows lie outside it."""
    outer = [split for split in data.splits if split.parent is None and split.folds_of is None]
    with_train = [split for split in outer if any(side.role == "train" for side in split.sides)]
    if len(with_train) in (0, len(outer)):
        return
    is_training = np.zeros(data.rows, bool)
    for split in with_train:
        is_training[split.rows_of(np.flatnonzero(split.is_on(lambda side: side.role == "train")))] = True
    for split in outer:
        held_out = [side.held_out for side in split.sides]
        if all(held_out) or (any(held_out) and not split.per_placement(is_training).any()):
            raise AuditError(
                f"A split in {_file_of(split, data)} has no train side, "
                f"so it would never be compared with the training rows in {_file_of(with_train[0], data)}",
                "Put all the sides of a split in one file, or each in a file of its own. "
                "If one of its sides is for training, say so with --side train=NAME.",
            )
