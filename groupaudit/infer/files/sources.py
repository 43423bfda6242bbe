"""A source is a file, the media of a folder or a table in memory, which is opened when it is first needed.

Its path may say which side its rows are on, the split or fold that they belong to, and which shard they are.
"""

import os
import re
from collections.abc import Callable, Collection, Sequence
from enum import IntEnum, auto
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple
from urllib.parse import unquote

from groupaudit.arrays.bridge import texts
from groupaudit.build.sampling import whole_column
from groupaudit.build.tables import MEDIA_SHAPE, InputTable
from groupaudit.errors import AuditError
from groupaudit.filesystem import is_file
from groupaudit.formats.documents.json_files import Document
from groupaudit.formats.extensions import extension
from groupaudit.formats.readers import read_file, stem_of
from groupaudit.formats.storage.content import FileContent
from groupaudit.formats.table import ReadOptions, Table, id_list
from groupaudit.infer.parts.wide import sides_in_columns
from groupaudit.infer.words import (
    FILLER_WORDS,
    SIDE_WORDS,
    SIDES,
    TEST_PARTS,
    WEAK_SIDE_WORDS,
    convention,
    role_of,
    words_in,
)
from groupaudit.model.names import REMEMBERED_NAMES, Role, Strings, column_name, without_repeats

SLOT = "*"
"""This stands for the side in a template."""

_WORD = re.compile(r"(?i:h[eo]ld[-_ ]?out)|[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_RUN_TOGETHER = re.compile(f"({'|'.join(SIDE_WORDS)})((?:set|list|data|dataset|split|file|id|idx|image|img|label)s?)")
_TRAIN_AND_MORE = re.compile(r"train(?:and)?(?:val|valid|validation|dev|test)+")
_SHARD_MARK = re.compile(
    r"""(?<![a-z0-9])(
        [0-9]+-of-[0-9]+
        | (part|shard|chunk)[-_.]?([rm]-)?[0-9]+
        | [0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}(-c[0-9]+)?  # a UUID, as Spark writes it
        | (?=[0-9]*[a-f])(?=[a-f]*[0-9])[0-9a-f]{6,} | [a-f]{8,}  # a hash in hexadecimal
        | (?=[a-z0-9]{12})[a-z]*([0-9]+[a-z]+){2,}[0-9]*  # a hash in any letters
    )(?![a-z0-9])""",
    re.IGNORECASE | re.VERBOSE,
)
_FOLD = re.compile(r"(?<![a-z])(?:k|cv|outer|inner|train|val|test)?fold[-_ ]?0*([0-9]+)")
_DRAW_FOLDER = re.compile(r"(?<![a-z])(seed|split|repeat|cv|fold(?==)|k(?==))[-_= ]?0*([0-9]+)")
_SEED = re.compile(r"(?<![a-z])(seed)[-_= ]?0*([0-9]+)")
NUMBER_IN_A_NAME = re.compile(r"[0-9]+")


class Strength(IntEnum):
    """How surely a name gives a side."""

    NONE = auto()
    WEAK = auto()
    """A word such as `base`."""
    UNION = auto()
    """Several sides at once, as in `train_val`."""
    PART = auto()
    """`query` or `gallery`, which are sure unless the path has a side word too."""
    SURE = auto()


class Mention(NamedTuple):
    """The side in one name."""

    strength: Strength = Strength.NONE
    word: str = ""
    role: Role | None = None
    start: int = 0
    end: int = 0


class PathName:
    """What the folders and the name of a file say. The folders among `holders` give no side."""

    def __init__(self, names: Sequence[str], holders: Collection[Sequence[str]] = ()) -> None:
        mentions = [Mention() if names[:end] in holders else mention_in(name) for end, name in enumerate(names, 1)]
        sure = [mention for mention in mentions if mention.strength == Strength.SURE]
        self.is_contradicted = len({mention.role for mention in sure}) > 1
        """True if a file is named for another side than its folder, which then decides."""
        side = sure[0] if self.is_contradicted else max(reversed(mentions), key=lambda mention: mention.strength)
        self.strength, self.word, self.role, *_ = side
        """The side, as `Mention` has it."""

        slotted = []
        beside = []
        for name, (strength, word, role, start, end) in zip(names, mentions, strict=True):
            if role and role == side.role and strength == side.strength:
                slotted.append(_without_shard_marks(name[:start] + SLOT + name[end:]))
                beside += [word, *words_in(stem_of(slotted[-1]))]
            else:
                slotted.append(_without_shard_marks(name))
        self.qualifiers = [
            word for word in beside if word not in (side.word, "fold", "batch", *TEST_PARTS, *FILLER_WORDS)
        ]
        """The words beside the side word: `seen` in test_seen.csv."""
        self.template = "/".join(slotted)
        """The path with a slot for the side, and without the marks of shards. The files of one split have the same."""
        self.series = NUMBER_IN_A_NAME.sub("#", self.template)
        """The template with `#` for each number."""
        self.folder, self.file = os.path.split(self.series)

        *folders, last = map(str.lower, names)
        self.fold = "_".join(_FOLD.findall("/".join(names).lower()))
        """The numbers after the word fold."""
        above = folders[: mentions.index(side) + 1] if side.role else folders  # train/split2/ holds a part of train.
        draws = _DRAW_FOLDER.findall("/".join(above)) + _SEED.findall(last)
        if self.fold:
            draws.append(("fold", self.fold))
        self.draw = " ".join(without_repeats(map(" ".join, draws)))
        """The words that make it one of several splits, as in `seed 1 fold 3`."""
        self.number = self.draw or " ".join(NUMBER_IN_A_NAME.findall(self.template))
        """What could tell its split from others whose paths differ only in numbers."""


@lru_cache(REMEMBERED_NAMES)
def mention_in(name: str) -> Mention:
    """Find the surest side in one name. A partition such as `split=train` is a column, and has none."""
    found = [_mention(match) for match in _WORD.finditer(name) if "=" not in name[: match.start()]]
    surest = max(found, key=lambda mention: mention.strength, default=Mention())
    others = [other for other in found if other.strength == Strength.SURE and other.role != surest.role]
    if not others:
        return surest
    end = others[-1].end
    return surest._replace(strength=Strength.UNION, word=name[surest.start : end].lower(), end=end)


def _mention(match: re.Match[str]) -> Mention:
    word = re.sub(r"[-_ ]", "", match[0].lower())
    start, end = match.span()
    together = _RUN_TOGETHER.fullmatch(word)
    if together and word not in SIDE_WORDS:
        word = together[1]
        end = start + len(word)
    if word in SIDE_WORDS:
        return Mention(Strength.SURE, word, SIDE_WORDS[word], start, end)
    if word in TEST_PARTS:
        return Mention(Strength.PART, "test", "test", start, end)
    if _TRAIN_AND_MORE.fullmatch(word):
        return Mention(Strength.UNION, word, "train", start, end)
    if word in WEAK_SIDE_WORDS:
        return Mention(Strength.WEAK, word, WEAK_SIDE_WORDS[word], start, end)
    return Mention()


def _without_shard_marks(name: str) -> str:
    """A partition's value marks a shard too, unless it numbers a split, as in `k=0`."""
    if "=" in name and not _DRAW_FOLDER.search(name.lower()):
        return name.partition("=")[0] + "="
    return _SHARD_MARK.sub("", name)


class Source:
    """One thing that could hold rows, with what its argument and its path say of them."""

    name = PathName([""])
    media: Sequence[str] = ()
    """For a folder, the files that are its rows."""
    data: object = None
    """A table in memory."""
    partitions: Sequence[str] = ()
    """The folders such as `split=train` on its path."""
    error: AuditError | None = None
    """Why it cannot be read unless options name its columns, once that has been tried."""

    def __init__(self, path: str, options: ReadOptions, side: str | None, *, is_typed: bool) -> None:
        self.path = path
        self.folder, self.file = os.path.split(path)
        self.format = extension(path)
        self.options = options
        self.stated_side = side
        self.is_typed = is_typed
        """True if an argument or a pattern names it, so that it is never passed over."""
        self._open = cache(FileContent)  # A pipe can be opened only once.
        self._tables: dict[ReadOptions, list[Table]] = {}

    def tables(self, options: ReadOptions) -> list[Table]:
        """Read it with the options of a command. Only its encoding stays its own."""
        options = options._replace(encoding=self.options.encoding)
        if self.error and not is_file(self.path):
            raise self.error
        if options not in self._tables:
            self._tables[options] = self._read(options)
        return self._tables[options]

    def opened(self, columns: Strings = ()) -> list[Table]:
        """Give what it holds under these names for its columns, or nothing if it cannot be read so."""
        try:
            return self.tables(self.options._replace(columns=columns))
        except AuditError as error:
            self.error = self.error or error
            return []

    def _read(self, options: ReadOptions) -> list[Table]:
        if self.media:
            tables = [id_list(self.path, MEDIA_SHAPE, texts(self.media), options)]
        elif self.data is None:
            tables = tables_in_file(self.path, options, self._open)
        else:
            from groupaudit.infer.parts.arrays import tables_in_object

            tables = tables_in_object(self.path, self.data, options)
        for table, folder in product(tables, self.partitions):
            add_partition(table, folder)
        if options.columns_option != "--columns" or options.always_header:
            return tables
        return [side for table in tables for side in sides_in_columns(table, options)]


def tables_in_file(path: str, options: ReadOptions, open_file: Callable[[str], FileContent]) -> list[Table]:
    """Read a file, and find the tables in it if it is a document."""
    try:
        match read_file(path, options, open_file):
            case [Document(shape="NumPy") as archive]:
                from groupaudit.infer.parts.arrays import tables_in_archive

                return tables_in_archive(archive.path, archive.content, options)
            case [Document() as document]:
                from groupaudit.infer.parts.documents import tables_in_document

                return tables_in_document(document, options)
            case tables:
                return tables
    except RecursionError:
        raise AuditError(f"{path} is nested deeper than can be read", "Save only the fields in use.") from None


def add_partition(table: Table, folder: str) -> None:
    """Give a table the column that a Hive partition stands for. A side column of its own must agree."""
    name, text = map(unquote, folder.split("=", 1))
    if not table.has(column_name(name)):
        table.constants[name] = "" if text == "__HIVE_DEFAULT_PARTITION__" else text
    elif convention(name, SIDES) and role_of(text):
        sides = whole_column(InputTable(table), column_name(name)).unique().to_pylist()
        if set(map(role_of, sides)) - {role_of(text), None}:
            raise AuditError(f"{table.path}: its column {name!r} contradicts its folder", "Mend one of them.")
