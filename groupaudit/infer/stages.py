"""Find a split that was made in two stages and saved in two files, where the second uses what the first held out."""

import re
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Bools
from groupaudit.arrays.counting import gather, mark
from groupaudit.build.layout import Layout
from groupaudit.build.store import MANIFEST
from groupaudit.errors import AuditError
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset
from groupaudit.model.split import Split

_NEARLY_ALL = 0.9


class _Stage(NamedTuple):
    """The identities of a split that one file holds."""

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
        if _share(first.held_out, among=self.listed) > 1 / 2:
            return False
        return _share(first.listed & ~first.held_out, among=self.listed) >= _NEARLY_ALL


def stages_that_leak(layout: Layout, data: Dataset) -> list[AuditError]:
    """Each file's splits are audited apart. Ask if that hides a held-out identity in a later stage."""
    paths = {table.path for table in layout.manifest.tables if table.split}
    if len(paths) < 2 or layout.spec.sides.per or _are_a_series(paths):
        return []
    splits = _splits_with_files(layout, data)
    for column in [key.identities for key in data.apart_keys] or data.instances:
        stages = [_stage(path, split, column) for path, split in splits]
        for second in stages:
            # In nested folds, a second stage need only keep clear of one first stage: its own.
            firsts = list(filter(second.follows, stages))
            if firsts and all((first.held_out & second.listed).any() for first in firsts):
                return [
                    AuditError(
                        f"{second.path} seems to divide the training rows of {firsts[0].path}, "
                        f"but has some {column.name} that is held out there",
                        "If they are two stages of one split, that is a leak: put all the sides in one file to see it. "
                        "If they are separate splits, add --per @path.",
                    )
                ]
    return []


def _are_a_series(paths: set[str]) -> bool:
    """Three or more files whose paths differ only in a number are repeats of one draw, and not stages."""
    return len(paths) > 2 and len({re.sub(r"[0-9]+", "0", path) for path in paths}) == 1


def _splits_with_files(layout: Layout, data: Dataset) -> list[tuple[str, Split]]:
    """Pair each split that a file's own structure gives with the path of that file."""
    tables = layout.manifest.tables
    table_of_row = gather(layout.manifest.table_of_line(), data.lines(MANIFEST).first())
    found = []
    for split in data.splits:
        if split.parent is None and split.folds_of is None:
            positions = np.flatnonzero(mark(split.per_placement(table_of_row), len(tables)))
            paths = [tables[position].path for position in positions if tables[position].split]
            if paths:
                found.append((paths[0], split))
    return found


def _stage(path: str, split: Split, column: CodedColumn) -> _Stage:
    has_test = any(side.role == "test" for side in split.sides)
    last_role = "test" if has_test else "val"
    edges = column.edges.pick(split.rows)
    is_held_out = edges.carry(split.is_on(lambda side: side.role == last_role))
    return _Stage(
        path=path,
        has_test=has_test,
        listed=mark(edges.target, column.size),
        held_out=mark(edges.target[is_held_out], column.size),
    )


def _share(identities: Bools, *, among: Bools) -> float:
    return int(np.count_nonzero(identities & among)) / max(int(np.count_nonzero(identities)), 1)
