"""Name what was left unread and could hold a side's rows."""

from collections.abc import Collection, Sequence

from groupaudit.build.tables import Unread
from groupaudit.errors import AuditError
from groupaudit.infer.obstacles import obstacle
from groupaudit.infer.path_words import MEDIA_WORDS, other_words, side_word_in
from groupaudit.infer.vocabulary import role_of, words_in

_NAME_WHAT_COUNTS = "name the files that count, as in train=PATH test=PATH"


def unexplained(unread: Sequence[Unread]) -> list[AuditError]:
    return obstacle(
        [entry.path for entry in unread if not entry.reason],
        one="could hold rows of a side, and was not read",
        several="could hold rows of a side, and were not read",
        remedy=f"Save such rows as CSV, Parquet or JSON, or {_NAME_WHAT_COUNTS}.",
    )


def unsupplied(unread: Sequence[Unread], *, sides: Collection[str], paths: Collection[str]) -> list[AuditError]:
    """Name the media and empty folders of a side that no table supplied. `paths` has the names of those tables."""
    needing = [entry for entry in unread if entry.needs_side]
    if not needing:
        return []
    names = {entry.needs_side for entry in needing}
    suppliers = {*sides, *paths}
    lacking = {name for name in names if not _is_supplied(name, suppliers=suppliers, rivals=names)}
    return obstacle(
        [entry.path for entry in needing if entry.needs_side in lacking],
        one="is named for a side, and no table gives that side's rows",
        several="are named for sides, and no table gives those sides' rows",
        remedy=f"Add a table for each side, or {_NAME_WHAT_COUNTS}.",
    )


def _is_supplied(name: str, *, suppliers: set[str], rivals: set[str]) -> bool:
    """val.csv supplies valid_images/. test.csv does not supply test_unseen/, nor holdout/ if test/ is there too."""
    word = side_word_in(name)
    training = [other for other in suppliers | rivals if role_of(other) == "train"]
    telling = set(other_words(name)) - MEDIA_WORDS - {found for other in training for found in words_in(other)}
    taken = set(map(side_word_in, rivals)) - {word}
    for supplier in suppliers:
        own_word = side_word_in(supplier)
        is_alike = own_word == word or (role_of(own_word) == role_of(word) and own_word not in taken)
        if is_alike and telling.issubset(words_in(supplier)):
            return True
    return False
