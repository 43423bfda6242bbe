"""Judge one entry of an object in a document by its name and its value: is it a side, could it hide one, or neither?"""

import re

from groupaudit.formats.documents.json_values import Json, Number, Record, cell_text, flattened
from groupaudit.formats.table import ReadOptions
from groupaudit.infer.words import SIDE_WORDS, side_words, words_in

_CLASSES = "class classes label labels category categories taxonomy target targets y name names map mapping"
_SCHEMA = "columns fields schema feature features x modality modalities channel channels shape spacing regions order"
_NOTES = "info meta metadata description note notes comment comments license licenses licence reference references"
_CREDITS = "about provenance citation contributors keywords tags version date"
_SETTINGS = "config settings params parameters args seed seeds random state dir root batch transform transforms"
_AMOUNTS = "n num number count counts total size sizes len length ratio ratios frac fraction fractions pct percent"
_STATISTICS = "mean std stats statistics weights distribution"
_DESCRIBING_WORDS = set(f"{_CLASSES} {_SCHEMA} {_NOTES} {_CREDITS} {_SETTINGS} {_AMOUNTS} {_STATISTICS}".split())
_COUNTING_WORDS = {*_AMOUNTS.split(), "seed"}
_NAMING_WORDS = {"name", "names", "number", "class", "classes", "label", "category"}
"""Under these, a lone value may be an id, as in `test_name`."""

_SCHEDULE = "fold folds kfold epoch epochs step steps every interval freq frequency"
_SCORES = "loss acc accuracy score auc error"
_NUMBER_WORDS = set(f"{_SCHEDULE} {_SCORES}".split())
"""Under these, a lone number is a setting or a result, as in `test_fold`."""

_NO_ID = re.compile(r"(?i)|0?\.\d*[1-9]\d*|true|false")


def mentions_side(name: str, options: ReadOptions) -> bool:
    """Tell whether a name has a side word. One that the options give to a column, such as `is_train`, has none."""
    return bool(side_words(name)) and not options.mentions(name)


def has_sides(value: Json, options: ReadOptions) -> bool:
    """Tell whether this is an object with a list under a side word."""
    return type(value) is dict and any(mentions_side(name, options) for name in lists_in(value))


def hides_sides(value: Json, options: ReadOptions) -> bool:
    """Tell whether there is a list under a side word anywhere inside. Of a list, only the first element counts."""
    if type(value) is dict:
        return has_sides(value, options) or any(hides_sides(inner, options) for inner in value.values())
    return type(value) is list and bool(value) and hides_sides(value[0], options)


def lists_in(record: Record) -> Record:
    return {name: value for name, value in record.items() if type(value) is list}


def is_keyed_records(record: Record) -> bool:
    """Tell whether the values of an object are all objects."""
    return set(map(type, record.values())) == {dict}


def is_single(value: Json) -> bool:
    """Tell whether this is text or a number."""
    return type(value) in (str, Number)


def describes_data(name: str) -> bool:
    """Tell whether a name, such as `class_names`, is made only of words for what is not a row."""
    return set() < set(words_in(name)) <= _DESCRIBING_WORDS


def describes_side(name: str, lists: Record) -> bool:
    """Tell whether a list such as `train_labels` only describes another, which has its side word and its length."""
    return describes_data(" ".join(word for word in words_in(name) if word not in SIDE_WORDS)) and any(
        len(rows) == len(lists[name])
        and side_words(other) == side_words(name)
        and _DESCRIBING_WORDS.isdisjoint(words_in(other))
        for other, rows in lists.items()
    )


def could_hold_rows(name: str, value: Json) -> bool:
    """Tell whether an entry has ids or records anywhere in it, under names that do not explain them away."""
    if describes_data(name):
        return False
    if type(value) is dict:
        return is_keyed_records(value) or any(map(could_hold_rows, value, value.values()))
    return type(value) is list and any(type(element) is dict or _could_be_id(element) for element in flattened(value))


def is_lone_id(name: str, value: Json) -> bool:
    """Tell whether a value under a side word is an id, and not a count, a setting or a result."""
    words = set(words_in(name))
    is_figure = type(value) is Number and words & _NUMBER_WORDS
    return _could_be_id(value) and not is_figure and words.isdisjoint(_DESCRIBING_WORDS - _NAMING_WORDS)


def is_nested_side(name: str, value: Json) -> bool:
    """Tell whether a value under a side word is an object that holds anything but counts."""
    return type(value) is dict and bool(value) and _COUNTING_WORDS.isdisjoint(words_in(name))


def _could_be_id(value: Json) -> bool:
    """A fraction such as 0.2, a boolean and an empty value are no ids."""
    return is_single(value) and not _NO_ID.fullmatch(cell_text(value))
