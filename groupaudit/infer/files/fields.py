"""Name the fields of a file that has no header which its reader could find."""

import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import takewhile

from groupaudit.arrays.text import as_text
from groupaudit.build.tables import InputTable
from groupaudit.errors import AuditError
from groupaudit.formats.extensions import extension
from groupaudit.formats.table import LINE_COLUMN, ReadOptions, Table
from groupaudit.infer.files.path_names import stem_of
from groupaudit.infer.files.samples import NEARLY_ALL, Sample
from groupaudit.infer.files.value_shapes import are_file_names, are_plain_numbers, could_be_ids, have_digits, shapes_of
from groupaudit.infer.words import FILLER_WORDS, KEYS, SIDE_WORDS, convention, is_conventional, words_in
from groupaudit.model.names import column_name

_MOST_FIELDS = 12
_MOST_ARRAY_COLUMNS = 4
_SEPARATORS = ("\t", "|", ",", ";", None)
"""None stands for runs of spaces."""
_MAP_NAME = re.compile(r"([a-z]+)(?:2|_to_)([a-z]+)")

Read = Callable[[ReadOptions], list[Table]]
"""Reads one file with these options."""


def find_fields(path: str, read: Read, options: ReadOptions, tables: Sequence[Table]) -> tuple[str, ...]:
    """Give what `--columns` should say, or nothing. `tables` is what the file gave without it, if anything."""
    with suppress(AuditError):
        tables = tables or read(options._replace(expected=options.expected | {LINE_COLUMN}))
    if not tables:  # An array of arrays, or a manifest of fairseq, can be read only once its columns are named.
        counts = range(2, _MOST_ARRAY_COLUMNS + 1) if extension(path) in ("json", "npy", "tsv") else ()
        widths = list(takewhile(lambda count: _with_fields(read, options, count), counts))
        return _names(path, _with_fields(read, options, widths[-1])) if widths else ()

    table = tables[0]
    if table.holds_whole_lines:
        count = _count_fields(Sample([InputTable(table)]).cells.get(column_name(table.names[0]), []))
    elif table.bare:
        return tuple(_identities_in_name(path, 1).values())
    elif extension(path) in ("csv", "tsv", "tab", "psv") and not any(map(is_conventional, table.names)):
        count = min(len(table.names), _MOST_FIELDS)
    else:
        return ()

    cells = next(filter(None, (_with_fields(read, options, width) for width in range(max(count, 1), 0, -1))), [])
    if cells and _starts_with_header(cells, is_usual=not table.bare):
        return tuple(field[0] for field in cells) if table.bare else ()
    is_plain_list = table.bare and not count and not _identities_in_name(path, 1)
    return () if is_plain_list else _names(path, cells)


def _numbered(count: int) -> tuple[str, ...]:
    return tuple(f"field{number}" for number in range(1, count + 1))


def _with_fields(read: Read, options: ReadOptions, count: int) -> list[list[str]]:
    """Give the first cells of each field, or nothing if the lines do not have this many."""
    try:
        tables = read(options._replace(columns=_numbered(count)))[:1]
        for table in tables:
            table.load(_numbered(count))
        return [
            as_text(table.pieces(name)[0]()[:1000]).to_pylist()
            for table in tables
            if table.rows
            for name in _numbered(count)
        ]
    except AuditError:
        return []


def _starts_with_header(cells: Sequence[Sequence[str]], *, is_usual: bool) -> bool:
    """Tell whether the first cells are unlike those below. Where a header is not usual, one must be named like an id."""
    headings = [field[0] for field in cells]
    if not is_usual:
        are_names = all(heading.replace(" ", "_").isidentifier() and not have_digits([heading]) for heading in headings)
        return are_names and any(is_conventional(name) or name.lower().endswith(("_id", "name")) for name in headings)
    like_rows = 0
    unlike_rows = 0
    for heading, *below in cells:
        if not heading or (have_digits(below) and not have_digits([heading])):
            unlike_rows += all(below)
        elif (
            heading in below or "/" in heading or (have_digits([heading]) and shapes_of([heading]) <= shapes_of(below))
        ):
            like_rows += 1
    return unlike_rows >= like_rows


def _count_fields(lines: Sequence[str]) -> int:
    """Count the leading fields that every line has. It is 0 if each line is one value, spaces and all."""
    for separator in _SEPARATORS:
        rows = [line.split(separator) for line in lines]
        widths = Counter(map(len, rows))
        if not rows or widths[1] > (1 - NEARLY_ALL) * len(rows):
            continue
        is_steady = max(widths.values()) >= NEARLY_ALL * len(rows)
        if separator in (",", ";") and not is_steady:
            continue
        if separator is not None:
            return min(*widths, _MOST_FIELDS)
        starts = [row[0] for row in rows]
        if (not is_steady or are_file_names(lines)) and not (are_file_names(starts) or have_digits(starts)):
            return 0
        return min(*widths, _MOST_FIELDS) if len(widths) == 1 else 1  # Uneven lines run on into free text.
    return 0


def _names(path: str, cells: Sequence[Sequence[str]]) -> tuple[str, ...]:
    """Number the fields, unless the file's name says whose they are. A name that differs on each line is the id."""
    names = dict(enumerate(_numbered(len(cells))))
    if cells and len(set(cells[0])) == len(cells[0]) and could_be_ids(cells[0]) and not are_plain_numbers(cells[0]):
        names[0] = "id"
    return tuple((names | _identities_in_name(path, len(cells))).values())


def _identities_in_name(path: str, count: int) -> dict[int, str]:
    """Give the fields, by position, that a name such as `utt2spk` or `train_subjects` calls identities."""
    stem = stem_of(os.path.basename(path))
    mapping = _MAP_NAME.fullmatch(stem)
    words = [word.removesuffix("s") for word in words_in(stem) if word not in FILLER_WORDS.union(SIDE_WORDS)]
    if mapping:
        words = list(mapping.groups()[:count])
    elif count != 1 or len(words) != 1:
        return {}
    return {position: word for position, word in enumerate(words) if convention(word, KEYS)}
