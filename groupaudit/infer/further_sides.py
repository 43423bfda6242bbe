"""Find an unused column that holds sides too, such as `fold_0` or `is_valid`, and that divides an identity."""

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import TEXT, one_array
from groupaudit.arrays.counting import crosstab, gather, has_repeats
from groupaudit.build.layout import Layout
from groupaudit.build.store import MANIFEST, Namespace
from groupaudit.build.tables import SIDE
from groupaudit.columns.coding import number_pairs
from groupaudit.errors import AuditError
from groupaudit.infer.vocabulary import FOLDS, SIDE_WORDS, SIDES, role_of, words_in
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset
from groupaudit.model.shell import quoted
from groupaudit.model.split import Split
from groupaudit.wording import listed

_FOLD_WORDS = {*FOLDS, "folds", "cv", "split"}
_FOLD_QUALIFIERS = {"k", "id", "idx", "index", "no", "num", "inner", "outer", "strat", "stratified", "group", "seed"}
_FLAG_WORDS = {"is", "in", "for", "use", "flag", "mask", "set"}
_PROPOSING_WORDS = {*SIDE_WORDS, *SIDES, *_FOLD_WORDS}
_PROPOSING_WORDS |= {"splits", "side", "cohort", "phase", "stage", "mode", "usage", "role", "dataset"}
_PROPOSING_WORDS |= {"seed", "repeat", "run"}
"""Only a column with one of these in its name is read, so that other columns cost nothing."""
_SUPERSEDED_WORDS = {"old", "orig", "original", "prev", "previous", "former"}
_FLAGS = {"true", "false", "0", "1", "yes", "no"}
_MOST_SIDES = 50


def unused_side_columns(layout: Layout, data: Dataset) -> list[AuditError]:
    """Ask about such columns, unless the options have already said where the sides are."""
    stated = layout.spec.sides
    if stated.columns or (stated.fold and not layout.sides.sides):
        return []
    if all(source.stated_side is not None for source in layout.manifest.inputs):
        return []
    proposed = [column for column in layout.unused_columns if layout.manifest.has(column) and _is_proposed(column)]
    dividing = [column for column in proposed if _divides_an_identity(column, layout, data)]
    if not dividing:
        return []
    first = dividing[0]
    if SIDE in layout.sides.sides:
        file = next(source.table.path for source in layout.manifest.inputs if source.has(first))
        remedy = (
            f"To audit that too, check {file} with --split {quoted(first)}. "
            "To go by the files alone, name their sides, as in train=PATH test=PATH."
        )
    else:
        in_use = _split_flags(list(layout.sides.sides)) or f"--fold {quoted(layout.sides.fold or '')}"
        remedy = f"Say which columns count: {in_use} {_split_flags(dividing)}, or {in_use} alone."
    verb = "seems" if len(dividing) == 1 else "seem"
    return [AuditError(f"{listed(dividing)} {verb} to hold sides too, and some identity is on two of those", remedy)]


def _split_flags(columns: list[str]) -> str:
    return " ".join(f"--split {quoted(column)}" for column in columns)


def _is_proposed(column: str) -> bool:
    words = set(words_in(column))
    return bool(words & _PROPOSING_WORDS) and not words & _SUPERSEDED_WORDS


def _divides_an_identity(column: str, layout: Layout, data: Dataset) -> bool:
    namespace = Namespace.of(MANIFEST, column)
    try:
        layout.store.prepare([namespace])
    except AuditError:  # a column that cannot be read, such as one of records, holds no sides
        return False
    coded = layout.store.codes(namespace)
    if len(coded.values) > _MOST_SIDES:
        return False
    values = [value.lower() for value in one_array(coded.values).cast(TEXT).to_pylist() if value]
    if not _are_sides(column, values):
        return False
    (of_lines,) = coded.columns
    of_rows = gather(of_lines.first(), data.lines(MANIFEST).first())
    identities = [key.identities for key in data.apart_keys] or data.instances
    outer_splits = [split for split in data.splits if split.folds_of is None]
    return any(_divides_within_a_side(key, split, of_rows) for key in identities for split in outer_splits)


def _are_sides(column: str, values: list[str]) -> bool:
    """Side words are sides under any name. Flags and numbers are only under a name that says nothing else."""
    if len(set(filter(None, map(role_of, values)))) > 1:
        return True
    words = set(words_in(column))
    if _FLAGS.issuperset(values) and words & SIDE_WORDS.keys():
        return words <= _FLAG_WORDS.union(SIDE_WORDS)
    are_numbers = all(value.removeprefix("-").isdecimal() for value in values)
    return are_numbers and bool(words & _FOLD_WORDS) and words <= _FOLD_WORDS.union(_FOLD_QUALIFIERS, SIDE_WORDS)


def _divides_within_a_side(identities: CodedColumn, split: Split, value_of_row: Ints) -> bool:
    """What crosses the sides themselves is the audit's own finding, so only the rows of one side are compared."""
    edges = identities.edges.pick(split.rows)
    values = edges.carry(split.per_placement(value_of_row))
    counts = (edges.target >= 0) & (values >= 0)
    if not counts.any():
        return False
    on_side, firsts = number_pairs(edges.target[counts], edges.carry(split.side)[counts].astype(np.int32))
    cells = crosstab(on_side, len(firsts), values[counts], _MOST_SIDES)
    return has_repeats(cells.a, len(firsts))
