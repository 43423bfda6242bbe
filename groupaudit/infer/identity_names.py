"""What the name of a column suggests, more loosely than `check` would accept."""

import re

from groupaudit.infer.vocabulary import ATTRIBUTES, KEYS, PEOPLE, ROW_IDS, convention, words_in

_ID_WORDS = ("id", "ids", "uid", "uuid", "identifier")
_SUFFIXES = {*_ID_WORDS, "name", "code", "no", "nr", "num", "nbr", "number", "key", "hash", "idx", "a", "b"}
_OTHER_PEOPLE = (
    *("sub", "subj", "pid", "pat", "identity", "individual", "volunteer", "performer", "talker", "reader", "player"),
    *("child", "infant", "composer", "signer", "actor", "artist", "singer", "donor", "driver", "student"),
    *("usubj", "mrn"),
)
_AMOUNTS_AND_FLAGS = ("n", "num", "total", "is", "has", "same")
_POSITIONS = ("frame", "slice", "patch", "tile", "take", "trial", "step", "segment", "turn", "utterance", "instance")
_VAGUE_PEOPLE = ("case", "account")
_OFTEN_NO_PEOPLE = (*_VAGUE_PEOPLE, "driver", "sub", "pat", "pid", "child", "identity")


def words_of(column: str) -> list[str]:
    return words_in(column) or [column]


def is_person_word(word: str) -> bool:
    return any(spelling in (*PEOPLE, *_OTHER_PEOPLE) for spelling in (word, re.sub(r"(id|name)$", "", word)))


def names_a_person(column: str) -> bool:
    """Accept `patient`, `source_speaker_id` and `id_user`, but not `patient_age` or `num_speaker`."""
    if describes_a_row(column.removeprefix("target")):  # a target is a label, but a target_speaker is a speaker
        return False
    telling = telling_words(column)
    return bool(telling) and is_person_word(telling[-1])


def telling_words(column: str) -> list[str]:
    """Give the words of a name, less those such as `id` that any identity may have."""
    return [word for word in words_of(column) if word not in _SUFFIXES]


def surely_names_a_person(column: str) -> bool:
    return names_a_person(column) and telling_words(column)[-1] not in _OFTEN_NO_PEOPLE


def is_name_of(column: str, key: str) -> bool:
    """Tell whether a column holds the names of a key's people, as `patient_name` does for `patient_id`."""
    return "".join(words_of(column)) == f"{convention(key, PEOPLE)}name"


def names_a_person_vaguely(column: str) -> bool:
    return any(word.startswith(_VAGUE_PEOPLE) for word in words_of(column))


def is_named_like_an_identity(column: str) -> bool:
    words = words_of(column)
    if words[-1] in _ID_WORDS or names_a_person(column):
        return True
    return convention(words[0], KEYS) is not None and ATTRIBUTES.isdisjoint(words)


def describes_a_row(column: str) -> bool:
    words = words_of(column)
    return not ATTRIBUTES.isdisjoint(words) or (len(words) > 1 and words[0] in _AMOUNTS_AND_FLAGS)


def is_named_like_a_position(column: str) -> bool:
    """Tell whether a number in this column would only count within something larger, as `frame_id` does."""
    return words_of(column)[0] in _POSITIONS


def is_named_like_a_file(column: str) -> bool:
    words = words_of(column)
    return convention(words[0], ROW_IDS) is not None or convention(words[-1], ROW_IDS) not in (None, "id")
