"""The conventional names of columns and sides."""

import re
from collections.abc import Collection
from functools import lru_cache

from groupaudit.formats.table import KnownNames
from groupaudit.model.names import REMEMBERED_NAMES, Role, column_name

SIDE_WORDS: dict[str, Role] = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["val", "valid", "validation", "dev"], "val"),
    **dict.fromkeys(["test", "testing", "eval", "evaluate", "evaluation", "holdout"], "test"),
}

PEOPLE = (
    "speaker",
    "spk",
    "subject",
    "patient",
    "participant",
    "person",
    "user",
    "client",
    "customer",
    "account",
    "author",
    "writer",
    "case",
    "signer",
    "actor",
    "artist",
    "singer",
    "donor",
    "driver",
    "student",
)
ONLY_WITH_A_SUFFIX = ("driver",)
"""A `driver_id` is a person, but a `driver` is as often a gene or a piece of software."""
PLACES = ("site", "center", "centre", "hospital")
KEYS = (*PEOPLE, "lesion", "device", *PLACES, "session", "group")
SIDES = ("split", "subset", "set", "partition")
FOLDS = ("fold", "kfold", "cvfold", "stratfold")
LABELS = ("label", "labels", "target", "class", "y", "diagnosis")
ROW_IDS = ("id", "rowid", "sample", "recording", "clip", "image", "img", "path", "filepath", "file", "filename")
QUANTITIES = frozenset(
    [
        *("age", "height", "weight", "width", "length", "size", "area", "volume", "diameter", "bmi", "price"),
        *("score", "count", "votes", "bytes", "duration", "seconds", "days", "months", "year", "years"),
    ]
)
"""Words for what is measured or counted."""
ATTRIBUTES = QUANTITIES.union(
    LABELS,
    ("category", "emotion", "sentiment", "dx", "diagnostic", "grade", "stage", "rating", "sex", "gender"),
    ("prediction", "pred", "prob", "probability"),
    ("sr", "index", "x", "xmin", "xmax", "ymin", "ymax"),
    ("time", "timestamp", "date", "starttime", "endtime", "start", "end"),
)
"""Words for what describes a row, and does not identify anyone."""

_WORD = re.compile(r"[^\W\d_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ID_LIKE_SUFFIX = re.compile(r"(?:ids|uu?id|guid|idx|index|identifier|no|nr|nbr|num|number|code|key|hash|ref|mrn)$")
_FOLD_NUMBER = re.compile(r"(?<![a-z])(?:k|cv|outer|inner|train|val|test)?fold[-_ ]?([0-9]+)")


def joined_name(header: str) -> str:
    """Give a header in lower case, without whatever divides its words."""
    return re.sub(r"[\s_.-]", "", column_name(header))


def convention(header: str, names: Collection[str]) -> str | None:
    """Say which of `names` a header is, bare or with an id suffix: `Patient_ID` is `patient`.

    An identity may have any id-like suffix, as in `patient_nbr`. Other names may not: `image_num` is seldom a row id.
    """
    joined = joined_name(header)
    if joined in ONLY_WITH_A_SUFFIX:
        return None
    for name in (joined, joined.removesuffix("id")):
        if name in names:
            return name
    name = _ID_LIKE_SUFFIX.sub("", joined)
    return name if name in KEYS and name in names else None


@lru_cache(maxsize=REMEMBERED_NAMES)
def is_conventional(header: str) -> bool:
    return convention(header, KEYS + SIDES + FOLDS + LABELS + ROW_IDS) is not None


def words_in(text: str) -> list[str]:
    """Give the runs of letters in a text, in lower case. A capital after a small letter starts one, as in trainSet."""
    return _WORD.findall(_CAMEL_HUMP.sub(" ", text).lower())


@lru_cache(maxsize=REMEMBERED_NAMES)
def side_words(text: str) -> tuple[str, ...]:
    """Give the side words in a text. Capitals may divide them, as in testSet, or lie within one, as in HoldOut."""
    whole_words = tuple(word for word in words_in(text.lower()) if word in SIDE_WORDS)
    divided_words = tuple(word for word in words_in(text) if word in SIDE_WORDS)
    return max(whole_words, divided_words, key=len)


def roles_in(text: str) -> set[Role]:
    return {SIDE_WORDS[word] for word in side_words(text)}


def role_of(name: str) -> Role | None:
    """Give the role of a side's name. A name with none, or with several such as `train_val`, has no role."""
    roles = roles_in(name)
    if len(roles) != 1:
        return None
    return roles.pop()


def fold_numbers(text: str) -> list[str]:
    """Give the numbers that follow the word fold, as in `fold_03`, without their leading zeros."""
    return [number.lstrip("0") or "0" for number in _FOLD_NUMBER.findall(text.lower())]


KNOWN_NAMES = KnownNames(
    is_column=is_conventional,
    is_side_word=lambda name: column_name(name) in SIDE_WORDS,
    is_side=lambda name: role_of(name) is not None,
    is_person=lambda name: convention(name, PEOPLE) not in (None, "author"),  # a file's author is not its subject
    mentions_side=lambda name: bool(side_words(name)),
)
