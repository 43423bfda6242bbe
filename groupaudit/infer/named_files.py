"""The tables of a manifest, each with the parts of its path that can tell it from the others."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from groupaudit.build.tables import SIDE, Constant, InputTable
from groupaudit.infer.path_words import side_roles, side_word_in
from groupaudit.infer.vocabulary import fold_numbers

NAME_THE_SIDES = (
    "Name each side, as in train=PATH test=PATH, or its column with --split. A membership table goes after -m."
)


class NamedFile(NamedTuple):
    source: InputTable
    folders: list[str]
    """The folders of its path, less those that all the files share."""
    name: str
    """The file's name, which is empty for a folder of media."""
    parts: list[str]
    """The folders and the name, less Hive partitions, which are columns."""
    side_part: str
    """The part with a side word that is nearest to the file, else one of a query or a gallery, or nothing."""
    fold: str
    """The numbers that follow the word fold in its parts."""

    @staticmethod
    def of(source: InputTable, folders: list[str], name: str) -> "NamedFile":
        parts = [*(folder for folder in folders if "=" not in folder), name]
        with_sides = list(filter(side_word_in, reversed(parts)))
        side_part = next(filter(side_roles, with_sides), "") or next(iter(with_sides), "")
        fold = "_".join(number for part in parts for number in fold_numbers(part))
        return NamedFile(source, folders, name, parts, side_part, fold)

    @property
    def path(self) -> str:
        return self.source.table.path

    @property
    def side(self) -> str | None:
        return self.source.constant(SIDE)

    @property
    def side_word(self) -> str:
        return side_word_in(self.side_part)

    def with_constant(self, column: str, text: str) -> "NamedFile":
        return self._replace(source=self.source.with_column(column, Constant(text)))


def named_files(sources: Sequence[InputTable]) -> list[NamedFile]:
    folders = []
    names = []
    for source in sources:
        path = source.table.path
        parts = os.path.abspath(path).split(os.sep)
        names.append("" if path.endswith(os.sep) else parts.pop())
        folders.append(parts)
    shared = count_shared(folders)
    if len(sources) == 1:  # alone, test/list.txt is still named for its side
        shared -= 1
    return [NamedFile.of(source, own[shared:], name) for source, own, name in zip(sources, folders, names, strict=True)]


def count_shared(paths: Sequence[Sequence[str]]) -> int:
    """Count the leading parts that all these paths have in common."""
    return len(os.path.commonprefix(list(map(list, paths))))  # noqa: RUF071  # lists of parts, not text
