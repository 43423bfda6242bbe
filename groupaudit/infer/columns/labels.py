"""Which columns are labels, and whether each holds classes, lists of them, or a measurement."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays.bridge import TEXT
from groupaudit.arrays.text import matching
from groupaudit.build.labels import NUMBER
from groupaudit.build.layout import LabelLayout
from groupaudit.build.store import ColumnStore
from groupaudit.columns.value_shapes import is_measurement
from groupaudit.formats.recorded_claim import RECORDED, RecordedClaim
from groupaudit.infer.words import KEYS, LABELS, QUANTITIES, ROW_IDS, convention, words_in
from groupaudit.model.interpretation import Guess
from groupaudit.model.label import LabelKind

_MOST_WHOLE_NUMBER_CLASSES = 20
_SAMPLED_VALUES = 10_000
_SHARE_OF_NUMBERS = 0.9
"""A measurement may have a few values such as NA. Codes such as 250.01 and V58.6 have more that are no numbers."""


def recognise_labels(columns: Sequence[str], recorded: RecordedClaim) -> list[Guess]:
    """Take the labels that a file records, or else the column with the likeliest name, if there is one."""
    guesses = [Guess("--label", label, RECORDED) for label in recorded.labels if label in columns]
    if guesses:
        return guesses
    for name in LABELS:
        for column in columns:
            if convention(column, [name]):
                return [Guess("--label", column, "it is named like a label")]
    return []


def describe_label(store: ColumnStore, column: str) -> LabelLayout:
    values = store.codes(store.everywhere(column)).whole().values.cast(TEXT)
    origins = {source.origin(column) for stack in store.stacks for source in stack.inputs}
    is_from_a_path = not origins.isdisjoint(store.stacks[0].path_columns)
    may_identify = is_from_a_path or convention(column, KEYS + ROW_IDS) is not None
    return LabelLayout(name=column, kind=_kind(column, values), may_identify=may_identify)


def _kind(column: str, values: pa.Array) -> LabelKind:
    if pc.any(pc.match_substring(values, "|")).as_py():  # this is how the elements of a list are joined
        return "lists"
    if len(values) <= _MOST_WHOLE_NUMBER_CLASSES:
        return "classes"
    # Only its name tells an age in years from the number of a class.
    could_be_measured = is_measurement(values) or not QUANTITIES.isdisjoint(words_in(column))
    if could_be_measured and matching(values[:_SAMPLED_VALUES], NUMBER).mean() >= _SHARE_OF_NUMBERS:
        return "measurement"
    return "classes"
