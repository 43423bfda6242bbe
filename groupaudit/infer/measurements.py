"""Tell from its values whether a column holds classes, or something that only looks like them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import one_array, take, to_numpy
from groupaudit.arrays.counting import distinct, mark, tally
from groupaudit.arrays.hashing import hash_values, mix
from groupaudit.arrays.text import matching
from groupaudit.build.labels import MAX_CLASSES
from groupaudit.errors import AuditError
from groupaudit.model.attribute import Attribute
from groupaudit.wording import listed

_FEWEST_MEASUREMENTS = 21
_SAMPLE_SIZE = 10_000
_SHARE_OF_FRACTIONS = 0.3
_QUOTED = 3

_FRACTION = r"^-?[0-9]*[.,][0-9]+([eE]-[0-9]+)?$"
_NOT_WHOLE = r"^[-+]?([0-9]*[.,][0-9]+([eE][-+]?[0-9]+)?%?|[0-9]+([eE]-[0-9]+|%))$"
_BELOW_ONE = r"^0?[.,][0-9]+$|[eE]-"
_HIGH_PERCENTAGE = r"^([5-9][0-9]|100)$"
_BINARY = r"^[01]$"
_BRACKETED_LIST = r"""^[\[{]\s*(['"].*|np\..*|[-0-9.,eE\s]*)[\]}]$|^\(\s*['"].*\)$"""
_LIST_SEPARATOR = r"\s*[,;|]\s*"
_SAVE_THE_CLASS = "Use --metric auroc for probabilities or --metric mae for quantities, or save the predicted class."


def is_measurement(text: pa.Array, least: int = _FEWEST_MEASUREMENTS) -> bool:
    """Tell whether there are at least `least` distinct values, and many of them are numbers with a fraction."""
    sample = text[:_SAMPLE_SIZE]
    return len(sample) >= least and bool(matching(sample, _FRACTION).mean() > _SHARE_OF_FRACTIONS)


def require_classes(label: Attribute, prediction: Attribute, rows: Ints) -> None:
    """Stop unless the predictions for these rows are classes that can be compared with their labels."""
    labels = _values_in(label, rows)
    predicted = _values_in(prediction, rows)
    is_label = to_numpy(pc.is_in(predicted, label.values))
    strangers = take(predicted, np.flatnonzero(~is_label))
    if len(predicted) > MAX_CLASSES or is_measurement(predicted):
        raise AuditError(f"{prediction.name} holds measurements, not classes", _SAVE_THE_CLASS)
    if is_measurement(labels):
        raise AuditError(f"{label.name} holds measurements, not classes", "Use --metric mae, or name another --label.")
    _refuse_flags(label, labels)
    _refuse_flags(prediction, predicted)
    _refuse_lists_as_text(f"{label.name} or {prediction.name}", pa.concat_arrays([labels, predicted]).unique())
    if len(strangers) > 1 and not is_label.any():
        raise AuditError(
            f"No value of {prediction.name} is ever a value of {label.name}",
            "Save the predicted class as the labels spell it, or use --metric auroc or mae.",
            quoted=f"{listed(predicted.to_pylist(), _QUOTED)} against {listed(labels.to_pylist(), _QUOTED)}",
        )
    if _are_probabilities(strangers, labels):
        raise AuditError(
            f"{prediction.name} holds probabilities or other scores, not classes",
            _SAVE_THE_CLASS,
            quoted=f"{strangers[0]} is never a value of {label.name}",
        )


def _values_in(column: Attribute, rows: Ints) -> pa.Array:
    return take(column.values, np.flatnonzero(mark(column.values_of(rows).target, len(column.values))))


def _are_probabilities(strangers: pa.Array, labels: pa.Array) -> bool:
    """Judge the predicted values that are never a label. One such as 0.8 is enough, however few there are."""
    if matching(labels, _BINARY).all() and matching(strangers, _HIGH_PERCENTAGE).any():
        return True
    is_fraction = matching(strangers, _NOT_WHOLE)
    if matching(labels, _NOT_WHOLE).any():  # among ratings in half stars, 3.5 is one more class
        is_fraction = is_fraction & matching(strangers, _BELOW_ONE)
    return bool(is_fraction.any())


def _refuse_flags(column: Attribute, values: pa.Array) -> None:
    """Stop at lists such as [0, 1, 0], which have a flag for each class. As sets, nearly all of them are equal."""
    if column.common_length is not None and column.common_length > 1 and matching(values, _BINARY).all():
        raise AuditError(
            f"{column.name} holds a 0 or 1 for each class, not a list of classes",
            "Save the classes themselves: [0, 2] in place of [1, 0, 1].",
        )


def _refuse_lists_as_text(names: str, values: pa.Array) -> None:
    """Stop at text such as ['a', 'b'], or a;b beside b;a, which as a class would depend on the order of its parts."""
    parts = pc.split_pattern_regex(values, _LIST_SEPARATOR)
    owner = to_numpy(pc.list_parent_indices(parts))
    unordered = tally(owner, len(values), mix(hash_values(one_array(parts.flatten()))).view(np.int64))
    is_bracketed = matching(values, _BRACKETED_LIST)
    if (is_bracketed.any() and is_bracketed.all()) or len(distinct(unordered)) < len(values):
        raise AuditError(
            f"{names} holds lists that are written as text",
            "Save them as lists, in Parquet or JSON, and they are compared as sets.",
        )
