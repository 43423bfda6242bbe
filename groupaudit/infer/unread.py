"""Explain each file and folder that gave no rows. One that could hold a side's rows gets no reason."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from groupaudit.build.tables import Unread
from groupaudit.formats import TABLE_EXTENSIONS
from groupaudit.infer import neighbours
from groupaudit.infer.choosing import MANY, Choice
from groupaudit.infer.copies import place_of
from groupaudit.infer.listing import FoundFile, FoundFolder, Listing
from groupaudit.infer.media import Media
from groupaudit.infer.neighbours import is_named_as_annotation, is_named_for_a_run, names_a_part
from groupaudit.infer.path_words import (
    LIST_EXTENSIONS,
    MEDIA_WORDS,
    WRAPPERS,
    is_numbered,
    side_hinted_by,
    side_word_in,
)
from groupaudit.infer.vocabulary import words_in

COPY = "a copy of a file that was read"
_EXAMPLES = "examples that a table describes"
_UNRELATED = "named for no side"
_NO_REASON = ""

_OTHER_TABLE_FORMATS = {"orc", "avro", "tfrecord", "tfrecords", "dta", "sav", "sas7bdat", "rds", "xlsb", "dbf"}
_SHARD_NAME = re.compile(r"part-.*|[0-9]{6}_[0-9]+(_copy_[0-9]+)?(\.[a-z]+)?|.*[0-9]-of-[0-9].*|.*\.(part)?[0-9]+")
_INDEX_WORDS = {"metadata", "meta", "labels", "annotations", "manifest", "index"}
_NUMBER = re.compile(r"[0-9]+")
_MOST_MEDIA_LISTED = 5


def explain_unread(listing: Listing, media: Media, choice: Choice) -> list[Unread]:
    """Give an entry for every file of the listing that was not chosen, and every telling folder with no rows."""
    judge = _Judge(listing, media, choice)
    read = {file.path for file in [*choice.tables, *choice.media]}
    others = {file: judge.file(file) for file in listing.files if file.path not in read and not file.is_media}
    unread_media = [file for file in media.files if file.path not in read]
    return [*others.values(), *_media_entries(unread_media, media), *judge.folders(others)]


class _Judge:
    def __init__(self, listing: Listing, media: Media, choice: Choice) -> None:
        self._listing = listing
        self._media = media
        self._choice = choice
        tables = choice.tables
        self._places = {*map(place_of, tables), *((*place_of(file)[:-1], file.name) for file in tables)}
        self._numbered_like = {_NUMBER.sub("0", file.stem) for file in tables if _NUMBER.search(file.stem)}
        self._tables_name_parts = any(map(names_a_part, tables))
        self._table_folders = {file.folder.path for file in tables}
        self._indexed_folders = {file.folder.path for file in tables if _INDEX_WORDS.intersection(words_in(file.stem))}
        self._media_folders = {file.folder.path for file in choice.media}
        self._folders_with_rows = _with_ancestors(self._table_folders | self._media_folders)
        self._alike = Counter((file.folder.path, file.format) for file in listing.files)

    def file(self, file: FoundFile) -> Unread:
        reason = self._choice.reasons.get(file.path)
        if reason:
            return Unread(file.path, reason)
        if self._is_copy(file):
            return Unread(file.path, COPY)
        if self._is_shard(file):
            return Unread(file.path, _NO_REASON)
        if self._is_annotation(file):
            return Unread(file.path, neighbours.ANNOTATION)
        if is_named_for_a_run(file):
            return self._run_file(file)
        if self._are_examples(file):
            return Unread(file.path, _EXAMPLES, needs_side=file.stem if side_word_in(file.stem) else "")
        if names_a_part(file) or self._lies_among_rows(file):
            return Unread(file.path, _NO_REASON)
        return Unread(file.path, _UNRELATED)

    def _run_file(self, file: FoundFile) -> Unread:
        """A table or list is looked into later, once the sides are known. Of very many, only those named for a side."""
        side_word = next(filter(None, map(side_hinted_by, [file.name, *reversed(file.folder.parts)])), "")
        is_one_of_many = self._alike[file.folder.path, file.format] > MANY
        rests_on_name = _is_table_or_list(file) and (names_a_part(file) or not is_one_of_many)
        return Unread(file.path, neighbours.RUN_FILE, rests_on_name=rests_on_name, side_word=side_word)

    def folders(self, files: dict[FoundFile, Unread]) -> list[Unread]:
        """A side's folder with no rows needs a table to supply that side. A fold's, beside others, has no excuse."""
        reasons_in: dict[str, set[str]] = defaultdict(set)
        for file, unread in files.items():
            reasons_in[file.folder.path].add(unread.reason)
        for file in self._media.files:
            reasons_in[file.folder.path].add(neighbours.PLOT if file.path in self._media.plots else _EXAMPLES)
        of_runs = _folders_with(reasons_in, {neighbours.RUN_FILE, neighbours.PLOT})
        of_runs -= _folders_with(reasons_in, {_EXAMPLES, _UNRELATED, neighbours.ANNOTATION})
        with_data = _folders_with(reasons_in, {_EXAMPLES, _UNRELATED})
        with_numbered_rows = {
            _parent(folder.path) for folder in self._listing.folders if self._is_numbered_with_rows(folder)
        }

        entries: list[Unread] = []
        for folder in self._listing.folders:
            is_below_last = bool(entries) and folder.path.startswith(entries[-1].path)
            if is_below_last or folder.path in self._folders_with_rows or folder.path in of_runs:
                continue
            name = folder.parts[-1]
            if side_word_in(name) and not self._is_inside_a_side(folder):
                entries.append(Unread(folder.path, _EXAMPLES, needs_side=name))
            elif not folder.is_side and folder.path in with_data and side_hinted_by(name):
                entries.append(Unread(folder.path, _EXAMPLES, needs_side=side_hinted_by(name)))
            elif is_numbered(name) and _parent(folder.path) in with_numbered_rows:
                entries.append(Unread(folder.path, _NO_REASON))
        return entries

    def _is_numbered_with_rows(self, folder: FoundFolder) -> bool:
        return folder.is_telling and folder.path in self._folders_with_rows and is_numbered(folder.parts[-1])

    def _is_inside_a_side(self, folder: FoundFolder) -> bool:
        """Tell whether a side's folder above this one has a table, so that train/test/ is only one of its classes."""
        path = folder.path
        for name in reversed(folder.parts[:-1]):
            path = _parent(path)
            if side_word_in(name) and path in self._table_folders:
                return True
        return False

    def _is_copy(self, file: FoundFile) -> bool:
        """train.h5 or train.csv.bak beside train.csv, or train.zip beside train/. The 1 of train.csv.1 is no format."""
        if not file.format[:1].isalpha() or _SHARD_NAME.fullmatch(f"x.{file.format}") or side_word_in(file.format):
            return False
        if file.format in WRAPPERS and f"{file.folder.path}{file.stem}{os.sep}" in self._folders_with_rows:
            return True
        return place_of(file) in self._places and os.path.exists(file.path)

    def _is_shard(self, file: FoundFile) -> bool:
        is_among_tables = file.folder.is_telling or file.folder.path in self._table_folders
        if file.format in _OTHER_TABLE_FORMATS:
            return names_a_part(file) or is_among_tables
        is_numbered_alike = _NUMBER.sub("0", file.stem) in self._numbered_like
        if is_named_for_a_run(file) and not is_numbered_alike:
            return False
        return is_among_tables and (is_numbered_alike or bool(_SHARD_NAME.fullmatch(file.name)))

    def _is_annotation(self, file: FoundFile) -> bool:
        media = self._media
        if not media.examples:
            return False
        if media.has_sidecar(file) or (file.format in LIST_EXTENSIONS and media.are_listed_in(file)):
            return True
        if file.format in neighbours.ANNOTATION_FORMATS and (file.folder.is_side or not names_a_part(file)):
            return True
        if names_a_part(file):
            return False
        is_text = file.format in LIST_EXTENSIONS
        is_private_table = file.name.startswith("_") and file.format in TABLE_EXTENSIONS and bool(self._choice.media)
        return is_private_table or is_named_as_annotation(file) or (is_text and neighbours.is_prose(file.path))

    def _are_examples(self, file: FoundFile) -> bool:
        """Tell whether this is an archive of media, or one example in a format of its own, beside a table."""
        if file.format in WRAPPERS and MEDIA_WORDS.intersection(words_in(file.stem)):
            return True
        if self._choice.media or _is_table_or_list(file):
            return False
        is_one_of_many = self._alike[file.folder.path, file.format] > MANY
        if names_a_part(file):
            return is_one_of_many
        return is_one_of_many or file.folder.path in self._indexed_folders

    def _lies_among_rows(self, file: FoundFile) -> bool:
        """Tell whether the file is in a side's or a partition's folder, or is a table beside those that were read."""
        folder = file.folder
        if not folder.is_telling:
            is_private_table = file.format in TABLE_EXTENSIONS and file.name.startswith("_")
            return is_private_table and folder.path in self._table_folders and not self._tables_name_parts
        if file.format in ("yaml", "yml"):
            return False
        is_beside_rows = bool(self._choice.media) or folder.path in self._table_folders
        return is_beside_rows or _is_table_or_list(file) or _is_partition(folder)


def _is_table_or_list(file: FoundFile) -> bool:
    return file.format in TABLE_EXTENSIONS or file.format in LIST_EXTENSIONS


def _is_partition(folder: FoundFolder) -> bool:
    return "=" in folder.parts[-1]


def _media_entries(files: Sequence[FoundFile], media: Media) -> list[Unread]:
    """List media that are no rows. Many of one format in one folder are listed as a pattern."""
    groups: dict[tuple[str, str], list[FoundFile]] = defaultdict(list)
    for file in files:
        groups[file.folder.path, file.format].append(file)
    listed_as: dict[str, list[FoundFile]] = {}
    for (folder, format), group in groups.items():
        if len(group) > _MOST_MEDIA_LISTED:
            listed_as[f"{folder}*.{format}"] = group
        else:
            listed_as |= {file.path: [file] for file in group}
    return [
        Unread(path, _EXAMPLES, needs_side=side)
        for path, group in listed_as.items()
        for side in _side_in_names(group, media) or [""]
    ]


def _side_in_names(files: Sequence[FoundFile], media: Media) -> list[str]:
    """List the side words of examples such as test_001.png. A picture with no number is more likely a plot."""
    if files[0].folder.is_side:  # the folder is judged as a whole
        return []
    names = {_NUMBER.sub("0", file.name) for file in files if file.path not in media.plots}
    examples = [name for name in names if "0" in name or not name.lower().endswith((".png", ".jpg", ".jpeg", ".gif"))]
    return sorted(set(filter(None, map(side_word_in, examples))))


def _folders_with(reasons_in: dict[str, set[str]], reasons: set[str]) -> set[str]:
    return _with_ancestors({folder for folder, found in reasons_in.items() if found & reasons})


def _with_ancestors(folders: set[str]) -> set[str]:
    found = set()
    for folder in folders:
        ancestor = folder
        while ancestor not in found:
            found.add(ancestor)
            ancestor = _parent(ancestor)
    return found


def _parent(folder: str) -> str:
    above, separator, _ = folder.removesuffix(os.sep).rpartition(os.sep)
    return above + separator
