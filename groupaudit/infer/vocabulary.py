"""The conventional names of columns and sides."""

import re
from collections.abc import Collection

from groupaudit.formats.table import KnownNames
from groupaudit.model.names import Role, column_name

SIDE_WORDS: dict[str, Role] = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["val", "valid", "validation", "dev"], "val"),
    **dict.fromkeys(["test", "testing", "eval", "evaluate", "evaluation", "holdout"], "test"),
}

KEYS = (
    *("speaker", "spk", "subject", "patient", "participant", "person", "user", "client", "customer", "account"),
    *("author", "writer", "case", "lesion", "device", "site", "center", "centre", "hospital", "session", "group"),
)
SIDES = ("split", "subset", "set", "partition")
FOLDS = ("fold", "kfold", "cvfold", "stratfold")
LABELS = ("label", "labels", "target", "class", "y", "diagnosis")
ROW_IDS = ("id", "rowid", "sample", "recording", "clip", "image", "img", "path", "filepath", "file", "filename")


def convention(header: str, names: Collection[str]) -> str | None:
    """Which of `names` a header is, bare or with an id suffix."""
    word = re.sub(r"[\s_.-]", "", column_name(header))
    return next((name for name in (word, word.removesuffix("id")) if name in names), None)


def is_conventional(header: str) -> bool:
    return convention(header, KEYS + SIDES + FOLDS + LABELS + ROW_IDS) is not None


def side_words(text: str) -> list[str]:
    return [word for word in re.findall(r"[^\W\d_]+", text.lower()) if word in SIDE_WORDS]


def roles_in(text: str) -> set[Role]:
    return {SIDE_WORDS[word] for word in side_words(text)}


def role_of(name: str) -> Role | None:
    roles = roles_in(name)
    return roles.pop() if len(roles) == 1 else None


def fold_numbers(text: str) -> list[str]:
    return [
        number.lstrip("0") or "0"
        for number in re.findall(r"(?<![a-z])(?:k|cv|outer|inner|train|val|test)?fold[-_ ]?([0-9]+)", text.lower())
    ]


KNOWN_NAMES = KnownNames(
    is_column=is_conventional,
    is_side_word=lambda name: column_name(name) in SIDE_WORDS,
    is_side=lambda name: role_of(name) is not None,
    mentions_side=lambda name: bool(side_words(name)),
)
