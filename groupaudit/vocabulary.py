"""The conventional names of columns and sides."""

import re
import unicodedata
from collections.abc import Collection
from typing import Literal

Role = Literal["train", "val", "test"]
ROLES: tuple[Role, ...] = ("train", "val", "test")
SIDE_WORDS: dict[str, Role] = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["val", "valid", "validation", "dev"], "val"),
    **dict.fromkeys(["test", "testing", "eval", "evaluate", "evaluation", "holdout"], "test"),
}
EXCLUDED_SIDES = ("excluded", "unused")

KEYS = (
    *("speaker", "spk", "subject", "patient", "participant", "person", "user", "client", "customer", "account"),
    *("author", "writer", "case", "lesion", "device", "site", "center", "centre", "hospital", "session", "group"),
)
SIDES = ("split", "subset", "set", "partition")
FOLDS = ("fold", "kfold", "cvfold", "stratfold")
LABELS = ("label", "labels", "target", "class", "y", "diagnosis")
ROW_IDS = ("id", "rowid", "sample", "recording", "clip", "image", "img", "path", "filepath", "file", "filename")


def column_name(header: str) -> str:
    """The form in which column names are compared."""
    return unicodedata.normalize("NFC", header).strip().strip("\ufeff\u200b").lower()


def convention(header: str, names: Collection[str]) -> str | None:
    """Which of `names` a header is, bare or with an id suffix."""
    word = re.sub(r"[\s_.-]", "", column_name(header))
    return next((name for name in (word, word.removesuffix("id")) if name in names), None)


def is_conventional(header: str) -> bool:
    return convention(header, KEYS + SIDES + FOLDS + LABELS + ROW_IDS) is not None


def is_unnamed(header: str) -> bool:
    """True for the headers that pandas leaves on an index with no name."""
    return re.fullmatch(r"|unnamed: \d+|__index_level_\d+__", column_name(header)) is not None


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


def natural_order(name: str) -> list[tuple[int, str]]:
    """A sort key that puts fold 2 before fold 10."""
    return [(len(run), run) if i % 2 else (0, run) for i, run in enumerate(re.split(r"([0-9]+)", name))]
