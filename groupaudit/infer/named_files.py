"""The tables of a manifest, each with the parts of its path that can tell it from the others."""

import os
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

from groupaudit.build.tables import SIDE, Constant, InputTable
from groupaudit.infer.path_words import side_word_in
from groupaudit.infer.vocabulary import fold_numbers, side_words

NAME_THE_SIDES = (
    "Name each side, as in train=PATH test=PATH, or its column with --split. A membership table goes after -m."
)


class NamedFile(NamedTuple):
    source: InputTable
    folders: list[str]
    """The folders of its path, less those that all the files share."""
    name: str
    """The file's name, which is empty for a folder of media."""

    @property
    def path(self) -> str:
        return self.source.table.path

    @property
    def parts(self) -> list[str]:
        """The folders and the name, less Hive partitions, which are columns."""
        return [*(folder for folder in self.folders if "=" not in folder), self.name]

    @property
    def side(self) -> str | None:
        return self.source.constant(SIDE)

    @property
    def side_part(self) -> str:
        """The name with a side word that is nearest to the file, else one of a query or a gallery, or nothing."""
        nearest_first = self.parts[::-1]
        return next(filter(side_words, nearest_first), "") or next(filter(side_word_in, nearest_first), "")

    @property
    def side_word(self) -> str:
        return side_word_in(self.side_part)

    @property
    def fold(self) -> str:
        return "_".join(number for part in self.parts for number in fold_numbers(part))

    def with_constant(self, column: str, text: str) -> "NamedFile":
        return self._replace(source=self.source.with_column(column, Constant(text)))


def named_files(sources: Sequence[InputTable]) -> list[NamedFile]:
    folders = []
    names = []
    for source in sources:
        path = source.table.path
        parts = list(PurePath(os.path.abspath(path)).parts)
        names.append("" if path.endswith(os.sep) else parts.pop())
        folders.append(parts)
    shared = count_shared(folders)
    if len(sources) == 1:  # alone, test/list.txt is still named for its side
        shared -= 1
    return [NamedFile(source, own[shared:], name) for source, own, name in zip(sources, folders, names, strict=True)]


def count_shared(paths: Sequence[Sequence[str]]) -> int:
    """Count the leading parts that all these paths have in common."""
    return len(os.path.commonprefix(list(map(list, paths))))  # noqa: RUF071  # lists of parts, not text
