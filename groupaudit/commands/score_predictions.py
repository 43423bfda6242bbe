"""Refuse predictions that could not be compared with their labels, and so would only seem to be wrong."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import one_array, take, texts, to_arrow, to_numpy
from groupaudit.arrays.counting import distinct, mark, tally
from groupaudit.arrays.hashing import hash_values, mix
from groupaudit.arrays.text import as_text, booleans_as_digits, matching
from groupaudit.build.labels import MAX_CLASSES
from groupaudit.columns.spelling import plain_forms
from groupaudit.columns.value_shapes import is_measurement
from groupaudit.errors import AuditError
from groupaudit.metrics.answers import AnswerSheet
from groupaudit.metrics.classes import NAME_THE_POSITIVE, parse_numbers
from groupaudit.metrics.metric import Metric
from groupaudit.model.attribute import Attribute
from groupaudit.wording import listed

_QUOTED = 3
_NOT_WHOLE = r"^[-+]?([0-9]*[.,][0-9]+([eE][-+]?[0-9]+)?%?|[0-9]+([eE]-[0-9]+|%))$"
_BELOW_ONE = r"^0?[.,][0-9]+$|[eE]-"
_HIGH_PERCENTAGE = r"^([5-9][0-9]|100)$"
_BINARY = r"^[01]$"
_BRACKETED_LIST = r"""^[\[{]\s*(['"].*|np\..*|[-0-9.,eE\s]*)[\]}]$|^\(\s*['"].*\)$"""
_LIST_SEPARATOR = r"\s*[,;|]\s*"
_SAVE_THE_CLASS = "Use --metric auroc for probabilities or --metric mae for quantities, or save the predicted class."
_SPELL_AS_LABELS = "Save the predicted class as the labels spell it. If the predictions are just wrong, add --exact."


def labels_as_predicted(
    label: Attribute, prediction: Attribute, class_names: Sequence[str], *, metric: Metric
) -> Attribute:
    """Give a Hugging Face ClassLabel as its positions among `class_names`, if those are what the model predicts."""
    spellings = as_text(texts(class_names))
    names = booleans_as_digits(spellings)
    positions = as_text(to_arrow(np.arange(len(names))))
    if metric.takes == "ratings" or names.equals(positions):
        return label
    as_positions = label._replace(values=as_text(pc.index_in(label.spellings, spellings)))
    if metric.takes == "numbers" and np.isnan(parse_numbers(names)).any():
        return as_positions
    if metric.takes == "classes":
        predicted_names = to_numpy(pc.is_in(prediction.values, names)).sum()
        predicted_positions = to_numpy(pc.is_in(prediction.values, positions)).sum()
        if predicted_positions > predicted_names:
            return as_positions
        if predicted_names > predicted_positions or not predicted_positions:
            return label
    raise AuditError(
        f"The classes of {label.name} are named by numbers, and {prediction.name} may hold those or their positions",
        "Save the labels as plain numbers, in the way that the predictions have them.",
    )


def require_positive_last(sheet: AnswerSheet, class_names: Sequence[str]) -> None:
    """A model of a ClassLabel rates its last class, so a name that says otherwise leaves the positive one in doubt."""
    if class_names and sheet.label.spellings[sheet.positive].as_py() == class_names[0]:
        raise AuditError(
            f"The class of {sheet.label.name} that is named as the positive one is stored as 0",
            NAME_THE_POSITIVE,
            quoted=listed(class_names, _QUOTED),
        )


def require_classes(sheet: AnswerSheet, rows: Ints, *, exact: bool) -> None:
    """Stop unless the predictions for these rows are classes that can be compared with their labels."""
    label = sheet.label
    prediction = sheet.prediction
    as_written = _values_in(prediction, prediction.values, rows)
    if len(as_written) > MAX_CLASSES or is_measurement(as_written):
        raise AuditError(f"{prediction.name} holds measurements, not classes", _SAVE_THE_CLASS)
    every_label, every_prediction = sheet.class_names
    labels = _values_in(label, every_label, rows)
    predicted = _values_in(prediction, every_prediction, rows).unique()
    is_label = to_numpy(pc.is_in(predicted, every_label))
    strangers = take(predicted, np.flatnonzero(~is_label))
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
    if not exact:
        _refuse_lookalikes(sheet, strangers, every_label)
        _refuse_other_numbering(sheet, rows)


def _values_in(column: Attribute, values: pa.Array, rows: Ints) -> pa.Array:
    """Keep those of a column's values that these rows have."""
    return take(values, np.flatnonzero(mark(column.values_of(rows).target, len(values))))


def _refuse_lookalikes(sheet: AnswerSheet, strangers: pa.Array, labels: pa.Array) -> None:
    """Stop at a prediction such as `covid`, where the label is `COVID`."""
    if not len(strangers):
        return
    forms = plain_forms(pa.concat_arrays([strangers, labels]))
    twins = pc.index_in(forms[: len(strangers)], forms[len(strangers) :])
    has_twin = to_numpy(twins.is_valid())
    if has_twin.any():
        first = int(has_twin.argmax())
        raise AuditError(
            f"A value of {sheet.prediction.name} only looks like a value of {sheet.label.name}",
            _SPELL_AS_LABELS,
            quoted=f"{strangers[first]} against {labels[twins[first].as_py()]}",
        )


def _refuse_other_numbering(sheet: AnswerSheet, rows: Ints) -> None:
    """Stop if the predictions name a class that no scored row has, and would fit better if they were numbered anew.

    They may count from 0 where the labels count from 1, or say 0 and 1 where the labels say -1 and 1.
    """
    if sheet.label.holds_lists or sheet.prediction.holds_lists:
        return
    every_label = sheet.numbers[sheet.label.name]
    labels = every_label[sheet.label.cell[rows]]
    predicted = sheet.numbers[sheet.prediction.name][sheet.prediction.cell[rows]]
    are_whole = np.isfinite(labels + predicted) & (labels == np.floor(labels)) & (predicted == np.floor(predicted))
    labels = labels[are_whole]
    predicted = predicted[are_whole]
    label_classes = np.unique(labels)
    predicted_classes = np.unique(predicted)
    if len(label_classes) < 2 or np.isin(predicted_classes, label_classes).all():
        return
    has_stranger = not np.isin(predicted_classes, every_label).all()
    renumberings = []
    if has_stranger or len(predicted_classes) > 1:
        renumberings += [predicted_classes + 1, predicted_classes - 1]
    if has_stranger and len(predicted_classes) == len(label_classes):
        renumberings.append(label_classes)
    for classes in renumberings:
        renumbered = classes[np.searchsorted(predicted_classes, predicted)]
        if np.isin(classes, every_label).all() and (renumbered == labels).sum() > (predicted == labels).sum():
            raise AuditError(
                f"{sheet.prediction.name} seems to number the classes in another way than {sheet.label.name} does",
                _SPELL_AS_LABELS,
                quoted=f"{_range_of(predicted_classes)} against {_range_of(label_classes)}",
            )


def _range_of(ascending: NDArray[np.float64]) -> str:
    return f"{ascending[0]:g} to {ascending[-1]:g}"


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
