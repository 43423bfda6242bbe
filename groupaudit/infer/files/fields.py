"""Name the fields of a file that has no header which its reader could find."""

import re
from contextlib import suppress
from itertools import takewhile

from groupaudit.arrays.text import as_text
from groupaudit.columns.value_shapes import (
    are_file_names,
    are_plain_numbers,
    could_be_ids,
    have_digits,
    have_like_shapes,
)
from groupaudit.errors import AuditError
from groupaudit.filesystem import is_file
from groupaudit.formats.readers import READABLE_EXTENSIONS, stem_of
from groupaudit.formats.table import LINE_COLUMN, ReadOptions
from groupaudit.infer.files.samples import NEARLY_ALL
from groupaudit.infer.files.sources import Source
from groupaudit.infer.words import FILLER_WORDS, SIDE_WORDS, is_conventional, is_key, words_in
from groupaudit.model.names import Strings

_NUMBERED = tuple(f"field{number}" for number in range(1, 13))
"""The names of as many fields as are looked at."""
_LINES_JUDGED = 1000
_MAP_NAME = re.compile(r"[a-z]+(?:2|_to_)([a-z]+)")

Fields = list[list[str]]
"""The first cells of each field."""


def find_fields(source: Source) -> Strings | None:
    """Give what `--columns` should say of a file, if anything. None means that it would cut ids off a list."""
    table = next(iter(source.opened()), None)
    is_delimited = source.format in ("csv", "tsv", "tab", "psv")
    if not is_file(source.path):
        return ()
    if table is None:  # An array of arrays can be read only once its columns are named.
        most = 2 if source.format in READABLE_EXTENSIONS else _count_fields(source)
    elif table.holds_whole_lines:
        most = _count_fields(source)
    elif table.bare:
        return _names(source.file, [[]], is_plain=True)
    elif is_delimited and not any(map(is_conventional, table.names)):
        most = len(table.names)
    else:
        return ()

    for count in range(min(most or 1, len(_NUMBERED)), 0, -1):
        fields = _first_cells(source, source.options._replace(columns=_NUMBERED[:count]))
        if fields:
            break
    if not fields or (is_delimited and _starts_with_header(fields)):
        return ()
    if len(fields[0]) == 1 and len(fields) > 2:  # A lone line may be the whole list.
        return None
    # In plain text a header is the exception, so it must consist of names, of which one is an id's.
    headings = tuple(field[0] for field in fields)
    are_names = not is_delimited and all(re.fullmatch(r"[^\W\d]+( [^\W\d]+)?", heading) for heading in headings)
    if are_names and any(is_conventional(name) or name.lower().endswith(("_id", "name")) for name in headings):
        return headings
    return _names(source.file, fields, is_plain=not most)


def _first_cells(source: Source, options: ReadOptions) -> Fields:
    """Read the fields that the options name, or else whole lines. Give nothing if the file cannot be read so."""
    columns = options.columns or [LINE_COLUMN]
    with suppress(AuditError):
        for table in source.tables(options)[:1]:
            table.load(columns)
            if table.rows and all(map(table.has, columns)):
                return [as_text(table.pieces(name)[0]()[:_LINES_JUDGED]).to_pylist() for name in columns]
    return []


def _starts_with_header(fields: Fields) -> bool:
    """Tell whether the first cells are at least as often unlike those below as like them."""
    balance = 0
    for heading, *below in fields:
        if not heading or (have_digits(below) and not have_digits([heading])):
            balance += all(below)
        elif heading in below or "/" in heading or (have_digits([heading]) and have_like_shapes([heading], below)):
            balance -= 1
    return balance >= 0


def _count_fields(source: Source) -> int:
    """Count the leading fields that every line has, as its reader would split them. It is 0 if each is one value."""
    from groupaudit.formats.delimited.plain import find_separator

    options = source.options._replace(columns=(), expected=source.options.expected | {LINE_COLUMN})
    (lines,) = _first_cells(source, options) or [[]]
    separator = find_separator(lines)
    if not separator or sum(separator in line for line in lines) < NEARLY_ALL * len(lines):
        return 0
    rows = [line.split(None if separator == " " else separator) for line in lines]
    fields = list(zip(*rows, strict=False))
    if separator != " " or (len(fields) == max(map(len, rows)) and not are_file_names(lines)):
        return len(fields)
    # Lines that run on into free text, or into a name with spaces, have fields only as far as they have ids.
    return len(list(takewhile(lambda field: have_digits(field) or are_file_names(field), fields)))


def _names(file: str, fields: Fields, *, is_plain: bool) -> Strings:
    """Number the fields, but for the id and for the identity that a name such as `utt2spk` or `train_users` gives."""
    names = list(_NUMBERED[: len(fields)])
    first = fields[0]
    if len(set(first)) == len(first) and could_be_ids(first) and not are_plain_numbers(first):
        names[0] = "id"

    stem = stem_of(file)
    words = [word.removesuffix("s") for word in words_in(stem) if word not in FILLER_WORDS.union(SIDE_WORDS)]
    mapping = _MAP_NAME.fullmatch(stem)
    if mapping and len(names) == 2 and is_key(mapping[1]):
        return names[0], mapping[1]
    if len(names) == len(words) == 1 and is_key(words[0]):
        return tuple(words)
    return () if is_plain else tuple(names)
