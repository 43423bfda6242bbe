"""Account for the entries of a JSON object that stand beside its rows. Each is harmless, or else it is refused."""

import re

from groupaudit.errors import AuditError
from groupaudit.formats.json_cells import cell_text, flattened
from groupaudit.formats.json_parsing import Json, Number, Record
from groupaudit.formats.table import KnownNames

_CLASSES = "class classes label labels category categories taxonomy target targets y name names map mapping"
_SCHEMA = "columns fields schema feature features x modality modalities channel channels shape spacing regions order"
_NOTES = "info meta metadata description note notes comment comments license licenses licence reference references"
_CREDITS = "about provenance citation contributors keywords tags version date"
_SETTINGS = "config settings params parameters args seed seeds random state dir root batch transform transforms"
_AMOUNTS = "n num number count counts total size sizes len length ratio ratios frac fraction fractions pct percent"
_STATISTICS = "mean std stats statistics weights distribution"
_DESCRIBING_WORDS = frozenset(f"{_CLASSES} {_SCHEMA} {_NOTES} {_CREDITS} {_SETTINGS} {_AMOUNTS} {_STATISTICS}".split())
_COUNTING_WORDS = frozenset(f"{_AMOUNTS} seed".split())
_NAMING_WORDS = frozenset(["name", "names", "number", "class", "classes", "label", "category"])
"""Under these, a lone value may be an id, as in `test_name`."""

_SCHEDULE = "fold folds kfold epoch epochs step steps every interval freq frequency"
_SCORES = "loss acc accuracy score auc error"
_NUMBER_WORDS = frozenset(f"{_SCHEDULE} {_SCORES}".split())
"""Under these, a lone number is a setting or a result, as in `test_fold`."""

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+")
_NO_ID = re.compile(r"|0?\.\d*[1-9]\d*|true|false", re.IGNORECASE)


def describes_data(name: str) -> bool:
    """Tell whether a name, such as `class_names`, is made only of words for what is not a row."""
    words = _words(name)
    return bool(words) and _DESCRIBING_WORDS.issuperset(words)


def describes_side(name: str, sides: Record, known: KnownNames) -> bool:
    """Tell whether a list such as `train_labels` only describes another, which has its side word and its length."""
    side_words = [word for word in _words(name) if known.is_side_word(word)]
    if not describes_data(" ".join(word for word in _words(name) if word not in side_words)):
        return False
    return any(
        type(rows) is list
        and len(rows) == len(sides[name])
        and side_words == list(filter(known.is_side_word, _words(other)))
        and _DESCRIBING_WORDS.isdisjoint(_words(other))
        for other, rows in sides.items()
    )


def has_sides(value: Json, known: KnownNames) -> bool:
    """Tell whether this is an object with a list under a side word."""
    if type(value) is not dict:
        return False
    return any(type(inner) is list and known.mentions_side(key) for key, inner in value.items())


def hides_sides(value: Json, known: KnownNames) -> bool:
    """Tell whether there is a list under a side word anywhere inside."""
    if type(value) is list:
        return bool(value) and hides_sides(value[0], known)
    if type(value) is dict:
        return has_sides(value, known) or any(hides_sides(inner, known) for inner in value.values())
    return False


def is_keyed_records(value: Json) -> bool:
    """Tell whether this is an object whose values are all objects."""
    return type(value) is dict and set(map(type, value.values())) == {dict}


def is_single(value: Json) -> bool:
    """Tell whether this is text or a number."""
    return type(value) in (str, Number)


def could_hold_rows(name: str, value: Json) -> bool:
    """Tell whether an entry has ids or records anywhere in it, under names that do not explain them away."""
    if describes_data(name):
        return False
    if type(value) is list:
        return any(type(element) is dict or _could_be_id(element) for element in flattened(value))
    if type(value) is not dict:
        return False
    return is_keyed_records(value) or any(could_hold_rows(key, inner) for key, inner in value.items())


def set_aside(path: str, entries: Record, known: KnownNames) -> list[str]:
    """Refuse any entry that could hold rows. Return, for the report, what the lists among them are instead."""
    for name, value in entries.items():
        if _is_lone_id(name, value, known):
            raise AuditError(
                f"{path}: one of its sides is one value, not a list",
                "Put that value in a list. If it is a count, start its name with n_.",
                quoted=repr(name),
            )
        is_nested_side = type(value) is dict and bool(value) and _names_rows_of_side(name, known)
        if is_nested_side or hides_sides(value, known) or could_hold_rows(name, value):
            raise AuditError(
                f"{path}: an entry beside its rows may hold more rows, in a way that cannot be read",
                "Make each side one flat list. If the entry holds no rows, move it under `metadata`.",
                quoted=repr(name),
            )
    lists = [name for name, value in entries.items() if type(value) is list and value]
    return [name if describes_data(name) else "a list with no ids" for name in lists]


def _is_lone_id(name: str, value: Json, known: KnownNames) -> bool:
    if not _could_be_id(value) or not known.mentions_side(name):
        return False
    if type(value) is Number and not _NUMBER_WORDS.isdisjoint(_words(name)):
        return False
    return (_DESCRIBING_WORDS - _NAMING_WORDS).isdisjoint(_words(name))


def _names_rows_of_side(name: str, known: KnownNames) -> bool:
    return known.mentions_side(name) and _COUNTING_WORDS.isdisjoint(_words(name))


def _could_be_id(value: Json) -> bool:
    """A fraction such as 0.2, a boolean and an empty value are no ids."""
    return is_single(value) and not _NO_ID.fullmatch(cell_text(value))


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]
