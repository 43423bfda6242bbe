"""How the names of columns and sides are compared, and which names of sides say nothing about anyone."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, Literal, TypeVar, get_args

Item = TypeVar("Item")
Strings = tuple[str, ...]
ByName = dict[str, Any]
"""Values of any type under their names, as in a JSON object or the keyword arguments of a call."""

Role = Literal["train", "val", "test"]
ROLES: tuple[Role, ...] = get_args(Role)
HELD_OUT = ROLES[1:]
EXCLUDED_SIDE = "excluded"
"""The side that `split` and `repair` write for a row which they leave out."""
EXCLUDED_SIDES = (EXCLUDED_SIDE, "unused")
MAX_SIDES = 100_000
REMEMBERED_NAMES = 1 << 14
"""Thousands of files may share their headers and folders, so what is worked out of a name is kept."""


@lru_cache(maxsize=REMEMBERED_NAMES)
def column_name(header: str) -> str:
    """Give the form in which column names are compared."""
    return unicodedata.normalize("NFC", header).strip().strip("\ufeff\u200b").lower()


def side_name(text: str) -> str:
    """Give the form in which side names are compared: cleaned as a cell is, and in lower case."""
    # Imported here, since `--help` reads the config with this module, and must not wait for Arrow.
    from groupaudit.arrays.bridge import texts
    from groupaudit.arrays.text import as_text

    (cleaned,) = as_text(texts([text]))
    return str(cleaned).lower()


def is_unnamed(header: str) -> bool:
    """Tell whether a header is one that pandas leaves on an index with no name."""
    return re.fullmatch(r"|unnamed: \d+|__index_level_\d+__", column_name(header)) is not None


def records_among(columns: Iterable[str]) -> set[str]:
    """Name the columns that hold records, as `audio` does if there is an `audio.path`."""
    return {column.rpartition(".")[0] for column in columns if "." in column}


def natural_order(name: str) -> list[tuple[int, str]]:
    """Give a sort key that puts fold 2 before fold 10: of two runs of digits, the shorter comes first."""
    runs = re.split(r"([0-9]+)", name)
    return [(len(run) if run.isdecimal() else 0, run) for run in runs]


USUAL_SIDES = frozenset(
    [
        *("train", "training"),
        *("val", "valid", "validation", "dev"),
        *("test", "testing", "eval", "evaluate", "evaluation", "holdout"),
    ]
)
"""Any other side may be named for the person whom it holds out, so locks and redacted reports hide its name.

Lock files store these names as they are. That makes the list part of their format, and it must never change.
"""


def without_repeats(items: Iterable[Item]) -> list[Item]:
    """Keep the first of each set of equal items, in order."""
    return list(dict.fromkeys(items))
