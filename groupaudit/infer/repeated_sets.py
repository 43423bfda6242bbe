"""Tell sets of files that place the same rows again from sets that are parts of one split.

Pooling the first kind is a false alarm. Keeping the second kind apart hides what leaks from one part into another.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import crosstab, gather, tally
from groupaudit.build.layout import Layout
from groupaudit.build.store import MANIFEST
from groupaudit.build.tables import SPLIT
from groupaudit.errors import AuditError
from groupaudit.infer.named_files import NamedFile, named_files
from groupaudit.infer.obstacles import ASK_INSPECT
from groupaudit.infer.split_names import find_sets, outer_sets
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset
from groupaudit.model.split import Split

_VERSION = re.compile(r"\b(v|ver|version|seed|split|subset|run|rep|repeat|trial|iter|cv|k) ?[0-9]+\b")
_ONE_SPLIT = "name the side of each file that belongs, as in train=PATH train=PATH test=PATH"


class _Cells(NamedTuple):
    """Each distinct combination of a value, a set of files and a side."""

    value: Ints
    file_set: Ints
    side: Ints

    def count_distinct(self, varying: Ints, *fixed: Ints) -> Ints:
        """For each cell, count the kinds of `varying` among the cells that have its value and its `fixed` codes."""
        group = self.value.astype(np.int64)
        for codes in fixed:
            _, group = np.unique(group * (int(codes.max()) + 1) + codes, return_inverse=True)
        groups = int(group.max()) + 1
        pairs = crosstab(group, groups, varying, int(varying.max()) + 1)
        kinds: Ints = tally(pairs.a, groups)[group]
        return kinds


def misread_sets(layout: Layout, data: Dataset) -> list[AuditError]:
    """List the ways in which the values speak against how the files were pooled or kept apart."""
    sources = layout.manifest.inputs
    if len(sources) < 2 or all(source.stated_side is not None or source.table.split for source in sources):
        return []
    sets = _FileSets(named_files(sources), data)
    found = sets.wrongly_apart()
    for split in data.splits:
        if split.parent is None and split.folds_of is None and not found:
            found = sets.wrongly_pooled(split) or sets.subsets_taken_for_sides(split)
    return found


class _FileSets:
    def __init__(self, files: Sequence[NamedFile], data: Dataset) -> None:
        self._files = files
        self._data = data
        self._names = find_sets(files)
        self._are_named_apart = len(set(outer_sets(files))) > 1 and all(file.side is not None for file in files)
        self._row_ids = [column for column in data.instances if column.name not in data.positional_ids]
        self._keys = [key.identities for key in data.apart_keys]

    def wrongly_pooled(self, split: Split) -> list[AuditError]:
        if not self._could_repeat():
            return []
        repeats = self._repeats_rows(split) if self._row_ids else self._repeats_identities(split)
        if not repeats:
            return []
        return [
            AuditError(
                f"{self._examples(self._names)} seem to place the same rows again, so they cannot be pooled",
                f"If each set of files is a split of its own, add --per @set. Otherwise {_ONE_SPLIT}. {ASK_INSPECT}",
            )
        ]

    def wrongly_apart(self) -> list[AuditError]:
        """Numbers such as seed0 and seed1 made a split each. If they hold different rows, they may be parts of one."""
        titles = [self._repeat_title(file) for file in self._files]
        if len(set(filter(None, titles))) < 2:
            return []
        for column in self._keys or self._row_ids:
            cells = self._cells(column, self._data.splits, titles)
            recurs = cells.count_distinct(cells.file_set) > 1
            changes_side = cells.count_distinct(cells.side) > cells.count_distinct(cells.side, cells.file_set)
            if changes_side.any() and not _most_of_any(cells.side, recurs):
                return [
                    AuditError(
                        f"{self._examples(titles)} are numbered as separate splits, but hold different rows, "
                        f"and some {column.name} changes sides between them",
                        f"If they are separate, add --per @set. If they are one split, {_ONE_SPLIT}. {ASK_INSPECT}",
                    )
                ]
        return []

    def subsets_taken_for_sides(self, split: Split) -> list[AuditError]:
        """Refuse test_labels.csv or test_small.csv as a side of its own if it lists the rows of test.csv."""
        sides = {file.side for file in self._files if file.source.stated_side is None and not file.source.table.split}
        for file in self._files:
            if self._row_ids and file.side != file.side_word and {file.side, file.side_word} <= sides:
                pair = [other.side if other.side in (file.side, file.side_word) else None for other in self._files]
                sides.discard(file.side)
                if all(self._mostly_recurs(column, split, pair) for column in self._row_ids):
                    return [
                        AuditError(
                            f"{self._examples(pair)} list the same rows, so they may not be two sides",
                            f"Pass only one of them, or {_ONE_SPLIT}. {ASK_INSPECT}",
                        )
                    ]
        return []

    def _could_repeat(self) -> bool:
        """Tell by the names alone whether there are several sets, so that ordinary shards cost nothing."""
        if len(set(self._names)) < 2:
            return False
        sides_in_sets = {(name, file.side) for name, file in zip(self._names, self._files, strict=True)}
        has_whole_set = len(sides_in_sets) > len(set(self._names))
        return self._are_named_apart or has_whole_set or any(file.side is None for file in self._files)

    def _repeats_rows(self, split: Split) -> bool:
        """Tell whether most rows of some set are in another too, by every row id."""
        for column in self._row_ids:
            if tally(column.edges.target, column.size).max(initial=0) < 2:
                return False
            cells = self._cells(column, [split], self._names)
            if not len(cells.value):
                return False
            whole = self._in_whole_sets(cells)
            again = whole is not None and _most_of_any(whole.file_set, whole.count_distinct(whole.file_set) > 1)
            on_one_side = cells.count_distinct(cells.file_set, cells.side) > 1
            if not again and not (self._are_named_apart and _most_of_any(cells.file_set, on_one_side)):
                return False
        return True

    def _repeats_identities(self, split: Split) -> bool:
        """With no row id, tell whether the sets have the same identities, and deal them out in different ways."""
        is_held_out = np.array([side.held_out for side in split.sides])
        for column in self._keys:
            cells = self._in_whole_sets(self._cells(column, [split], self._names))
            if cells is None:
                continue
            recurs = cells.count_distinct(cells.file_set) > 1
            changes_side = cells.count_distinct(cells.side) > cells.count_distinct(cells.side, cells.file_set)
            if not changes_side.any():
                continue
            held_out = is_held_out[cells.side] | ~is_held_out.any()
            are_versions = any(map(_VERSION.search, self._names))
            if _most_of_any(cells.file_set, recurs) and (
                are_versions or _most_of_any(cells.side[held_out], changes_side[held_out])
            ):
                return True
        return False

    def _mostly_recurs(self, column: CodedColumn, split: Split, names: Sequence[str | None]) -> bool:
        cells = self._cells(column, [split], names)
        return len(cells.value) > 0 and _most_of_any(cells.file_set, cells.count_distinct(cells.file_set) > 1)

    @staticmethod
    def _in_whole_sets(cells: _Cells) -> _Cells | None:
        """Keep the sets that have several sides, if there are several such."""
        if not len(cells.value):
            return None
        sets = int(cells.file_set.max()) + 1
        is_whole = tally(crosstab(cells.file_set, sets, cells.side, int(cells.side.max()) + 1).a, sets) > 1
        if np.count_nonzero(is_whole) < 2:
            return None
        return _Cells(*(codes[is_whole[cells.file_set]] for codes in cells))

    def _cells(self, column: CodedColumn, splits: Sequence[Split], names: Sequence[str | None]) -> _Cells:
        """Count the placements of these splits. `names` has each file's set, or nothing to leave the file out."""
        set_codes = {name: code for code, name in enumerate(dict.fromkeys(filter(None, names)))}
        side_names = dict.fromkeys(side.name for split in splits for side in split.sides)
        side_codes = {name: code for code, name in enumerate(side_names)}
        set_of_line = np.repeat(
            [set_codes.get(name or "", -1) for name in names], [file.source.table.rows for file in self._files]
        )
        set_of_row = gather(set_of_line, self._data.lines(MANIFEST).first())
        values = []
        places = []
        for split in splits:
            side = np.array([side_codes[side.name] for side in split.sides])[split.side]
            edges = column.edges.pick(split.rows)
            file_set = edges.carry(split.per_placement(set_of_row))
            counts = (edges.target >= 0) & (file_set >= 0)
            values.append(edges.target[counts])
            places.append((file_set * len(side_codes) + edges.carry(side))[counts])
        found = crosstab(np.concatenate(values), column.size, np.concatenate(places), len(set_codes) * len(side_codes))
        file_sets, sides = np.divmod(found.b.astype(np.int64), len(side_codes))
        return _Cells(value=found.a, file_set=file_sets, side=sides)

    @staticmethod
    def _repeat_title(file: NamedFile) -> str | None:
        """Give the split that a number other than a fold's put this file in."""
        title = file.source.constant(SPLIT)
        if title is None or file.source.table.split or title.startswith("fold "):
            return None
        return title.partition(" fold ")[0]

    def _examples(self, names: Sequence[str | None]) -> str:
        """Name a file from each of two sets, of one side word if there are such."""
        by_word: dict[str, dict[str, str]] = defaultdict(dict)
        of_any_side: dict[str, str] = {}
        for name, file in zip(names, self._files, strict=True):
            if name:
                by_word[file.side_word].setdefault(name, file.path)
                of_any_side.setdefault(name, file.path)
        paths = next((paths for paths in by_word.values() if len(paths) > 1), of_any_side)
        return " and ".join(list(paths.values())[:2])


def _most_of_any(groups: Ints, flags: Bools) -> bool:
    """Tell whether more than half of the cells of some group are flagged."""
    size = int(groups.max(initial=0)) + 1
    return bool((2 * tally(groups[flags], size) > tally(groups, size)).any())
