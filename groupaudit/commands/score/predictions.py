"""Say what the predictions stand for, and refuse those that would only seem to be wrong beside their labels."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Ints, TextArray
from groupaudit.arrays.bridge import filtered, is_among, take, texts, to_arrow, to_numpy
from groupaudit.arrays.counting import codes_up_to, distinct, how_many, mark, tally
from groupaudit.arrays.hashing import hash_values, mix
from groupaudit.arrays.text import as_text, booleans_as_digits, matching, parse_numbers
from groupaudit.build.layout import Columns
from groupaudit.build.values.labels import MAX_CLASSES
from groupaudit.columns.spelling import plain_forms
from groupaudit.columns.value_shapes import is_measurement
from groupaudit.errors import AuditError
from groupaudit.metrics.answers import AnswerSheet, as_classes
from groupaudit.model.column import Attribute
from groupaudit.wording import listed

_QUOTED = 3
_NOT_WHOLE = r"^[-+]?([0-9]*[.,][0-9]+([eE][-+]?[0-9]+)?%?|[0-9]+([eE]-[0-9]+|%))$"
_BELOW_ONE = r"^0?[.,][0-9]+$|[eE]-"
_HIGH_PERCENTAGE = r"^([5-9][0-9]|100)$"
_BINARY = r"^[01]$"
_BRACKETED_LIST = r"""^[\[{]\s*(['"].*|np\..*|[-0-9.,eE\s]*)[\]}]$|^\(\s*['"].*\)$"""
_LIST_SEPARATOR = r"\s*[,;|]\s*"
_YES = r"(?i)^(1|y|yes|t|pos|positive|\+)$"
_NO = r"(?i)^(0|n|no|f|neg|negative|-)$"
_SAVE_THE_CLASS = "Use --metric auroc or add --threshold for probabilities, or --metric mae for quantities."
_SPELL_AS_LABELS = "Save the predicted class as the labels spell it. If the predictions are just wrong, add --exact."


def labels_as_predicted(label: Attribute, prediction: Attribute, class_names: Columns, takes: str) -> Attribute:
    """Give a Hugging Face ClassLabel as its positions among `class_names`, if those are what the model predicts."""
    spellings = as_text(texts(class_names))
    names = booleans_as_digits(spellings)
    positions = as_text(to_arrow(codes_up_to(len(names))))
    if takes == "ratings" or names.equals(positions):
        return label
    as_positions = label._replace(values=as_text(pc.index_in(label.spellings, spellings)))
    if takes == "numbers" and np.isnan(parse_numbers(names)).any():
        return as_positions
    if takes == "classes":
        by_name, by_position = (is_among(prediction.values, own).sum() for own in (names, positions))
        if by_position > by_name:
            return as_positions
        if by_name > by_position or not by_position:
            return label
    raise AuditError(
        f"The classes of {label.name} are named by numbers, and {prediction.name} may hold those or their positions",
        "Save the labels as plain numbers, in the way that the predictions have them.",
    )


def positive_class(label: Attribute, rows: Ints, stated: str | None, class_names: Columns) -> int:
    """Give the code of the class that a high rating stands for, among the two that these rows have.

    Unless it is `stated`, that is the greater of two numbers, or the yes beside a no. Other words do not say.
    """
    codes = distinct(label.values_of(rows).target)
    spellings = take(label.spellings, codes).to_pylist()
    quoted = listed(spellings, _QUOTED)
    if label.holds_lists or len(codes) > 2:
        found = "holds lists" if label.holds_lists else f"has {len(codes):,} classes in the scored rows"
        raise AuditError(
            f"{label.name} {found}, and this metric compares two",
            "Score one class against the rest, with a label of 0 and 1 and that class's probability, "
            "or save the predicted class and use --metric balanced-accuracy.",
            quoted=quoted,
        )
    classes = take(label.values, codes)
    numbers = parse_numbers(classes)
    cause = f"It is not clear which class of {label.name} is the positive one"
    if stated is not None:
        is_positive = is_among(*as_classes(classes, booleans_as_digits(as_text(texts([stated])))))
        cause = f"--positive names no class that {label.name} has in the scored rows"
    elif np.isnan(numbers).any():
        is_yes = matching(classes, _YES)
        is_positive = is_yes & np.all(is_yes | matching(classes, _NO))
    else:
        is_positive = numbers == numbers.max()
    if is_positive.sum() == 1:
        # A model of a ClassLabel rates its last class, so a name that says otherwise leaves the positive one in doubt.
        if stated is not None or spellings[is_positive.argmax()] not in class_names[:1]:
            return int(codes[is_positive][0])
        cause = f"The class of {label.name} that is named as the positive one is stored as 0"
        quoted = listed(class_names, _QUOTED)
    raise AuditError(cause, "Name the class that a high prediction stands for, with --positive CLASS.", quoted=quoted)


def require_classes(sheet: AnswerSheet, rows: Ints, exact: bool) -> None:
    """Stop unless the predictions for these rows are classes that can be compared with their labels."""
    label, prediction = sheet.columns

    def in_rows(column: Attribute, values: TextArray) -> TextArray:
        return filtered(values, mark(column.values_of(rows).target, len(values)))

    as_written = in_rows(prediction, prediction.values)
    if len(as_written) > MAX_CLASSES or is_measurement(as_written):
        raise AuditError(f"{prediction.name} holds measurements, not classes", _SAVE_THE_CLASS)
    every_label, every_prediction = sheet.class_names
    labels = in_rows(label, every_label)
    if is_measurement(labels):
        raise AuditError(f"{label.name} holds measurements, not classes", "Use --metric mae, or name another --label.")
    predicted = in_rows(prediction, every_prediction).unique()
    for column, values in ((label, labels), (prediction, predicted)):
        # Lists such as [0, 1, 0] have a flag for each class. As sets, nearly all of them are equal.
        if (column.common_length or 0) > 1 and matching(values, _BINARY).all():
            raise AuditError(
                f"{column.name} holds a 0 or 1 for each class, not a list of classes",
                "Save the classes themselves: [0, 2] in place of [1, 0, 1].",
            )
    if _are_lists_as_text(pa.concat_arrays([labels, predicted]).unique()):
        raise AuditError(
            f"{label.name} or {prediction.name} holds lists that are written as text",
            "Save them as lists, in Parquet or JSON, and they are compared as sets.",
        )

    strangers = filtered(predicted, ~is_among(predicted, every_label))
    if len(strangers) == len(predicted) > 1:
        raise AuditError(
            f"No value of {prediction.name} is ever a value of {label.name}",
            f"Save the predicted class as the labels spell it. {_SAVE_THE_CLASS}",
            quoted=f"{listed(predicted.to_pylist(), _QUOTED)} against {listed(labels.to_pylist(), _QUOTED)}",
        )
    if _are_probabilities(strangers, labels):
        raise AuditError(
            f"{prediction.name} holds probabilities or other scores, not classes",
            _SAVE_THE_CLASS,
            quoted=f"{strangers[0]} is never a value of {label.name}",
        )
    if exact:
        return
    if len(strangers):  # One such as `covid` is refused where a label is `COVID`.
        forms = plain_forms(pa.concat_arrays([strangers, every_label]))
        twins = pc.index_in(forms[: len(strangers)], forms[len(strangers) :]).to_pylist()
        for stranger, twin in zip(strangers, twins, strict=True):
            if twin is not None:
                cause = f"A value of {prediction.name} only looks like a value of {label.name}"
                raise AuditError(cause, _SPELL_AS_LABELS, quoted=f"{stranger} against {every_label[twin]}")
    if not (label.holds_lists or prediction.holds_lists):
        _refuse_other_numbering(sheet, rows)


def _are_lists_as_text(values: TextArray) -> bool:
    """Look for text such as ['a', 'b'], or a;b beside b;a, which as a class would depend on the order of its parts."""
    parts = pc.split_pattern_regex(values, _LIST_SEPARATOR)
    owner = to_numpy(pc.list_parent_indices(parts))
    unordered = tally(owner, len(values), mix(hash_values(parts.flatten())).view(np.int64))
    return 0 < matching(values, _BRACKETED_LIST).sum() == len(values) or len(distinct(unordered)) < len(values)


def _are_probabilities(strangers: TextArray, labels: TextArray) -> bool:
    """Judge the predicted values that are never a label. One such as 0.8 is enough, however few there are."""
    if matching(labels, _BINARY).all() and matching(strangers, _HIGH_PERCENTAGE).any():
        return True
    is_fraction = matching(strangers, _NOT_WHOLE)
    if matching(labels, _NOT_WHOLE).any():  # among ratings in half stars, 3.5 is one more class
        is_fraction = is_fraction & matching(strangers, _BELOW_ONE)
    return bool(is_fraction.any())


def _refuse_other_numbering(sheet: AnswerSheet, rows: Ints) -> None:
    """Stop if the predictions name a class that no scored row has, and would fit better if they were numbered anew.

    They may count from 0 where the labels count from 1, or say 0 and 1 where the labels say -1 and 1.
    """
    every_label = sheet.numbers[sheet.label.name]
    pairs = np.array([sheet.numbers[column.name][column.cell[rows]] for column in sheet.columns])
    are_whole = np.isfinite(pairs) & (pairs == np.floor(pairs))
    labels, predicted = pairs[:, are_whole.all(axis=0)]
    label_classes = np.unique(labels)
    classes = np.unique(predicted)
    if len(label_classes) < 2 or np.isin(classes, label_classes).all():
        return
    has_stranger = not np.isin(classes, every_label).all()
    renumberings = [classes + 1, classes - 1] if has_stranger or len(classes) > 1 else []
    if has_stranger and len(classes) == len(label_classes):
        renumberings.append(label_classes)
    for new_classes in renumberings:
        renumbered = new_classes[np.searchsorted(classes, predicted)]
        if np.isin(new_classes, every_label).all() and how_many(renumbered == labels) > how_many(predicted == labels):
            raise AuditError(
                f"{sheet.prediction.name} seems to number the classes in another way than {sheet.label.name} does",
                _SPELL_AS_LABELS,
                quoted=f"{classes[0]:g} to {classes[-1]:g} against {label_classes[0]:g} to {label_classes[-1]:g}",
            )
