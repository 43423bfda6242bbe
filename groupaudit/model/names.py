"""How the names of columns and sides are compared."""

import re
import unicodedata
from typing import Literal

from groupaudit.arrays.bridge import texts
from groupaudit.arrays.text import as_text

Role = Literal["train", "val", "test"]


ROLES: tuple[Role, ...] = ("train", "val", "test")


EXCLUDED_SIDES = ("excluded", "unused")


def column_name(header: str) -> str:
    """The form in which column names are compared."""
    return unicodedata.normalize("NFC", header).strip().strip("\ufeff\u200b").lower()


def is_unnamed(header: str) -> bool:
    """True for the headers that pandas leaves on an index with no name."""
    return re.fullmatch(r"|unnamed: \d+|__index_level_\d+__", column_name(header)) is not None


def natural_order(name: str) -> list[tuple[int, str]]:
    """A sort key that puts fold 2 before fold 10."""
    return [(len(run), run) if i % 2 else (0, run) for i, run in enumerate(re.split(r"([0-9]+)", name))]


def side_name(text: str) -> str:
    name: str = as_text(texts([text]))[0].as_py()
    return name.lower()


MAX_SIDES = 100_000
