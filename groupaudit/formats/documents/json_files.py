"""JSON files, and the document that they and their like give. Which parts of it are rows is for `infer` to decide."""

from contextlib import suppress

from groupaudit.arrays import Ints
from groupaudit.formats.documents.json_values import Json, parse_json
from groupaudit.formats.extensions import extension
from groupaudit.formats.storage.content import FileContent
from groupaudit.formats.table import ReadOptions, Table

LEAST_BYTES_FOR_ARROW = 1 << 18


class Document(Table):
    """The lists and dicts of a file. It has no rows itself, and stands in for the tables that will be found in it."""

    large_file: FileContent | None = None
    """A file with a record on each line, which Arrow may be able to parse. `content` is only its first records."""

    def __init__(self, path: str, notation: str, content: Json, line_numbers: Ints | None = None) -> None:
        super().__init__(path, notation)
        self.content = content
        self.line_numbers = line_numbers
        """If the file has a value on each line, the line of each element of `content`."""


def read_json(source: FileContent, options: ReadOptions) -> Table:
    if source.size() >= LEAST_BYTES_FOR_ARROW:
        from groupaudit.formats.documents.json_lines import Irregular, opening_records

        with suppress(Irregular):
            document = Document(source.path, "JSON", opening_records(source))
            document.large_file = source
            return document
    return parse_in_python(source)


def parse_in_python(source: FileContent) -> Document:
    """Parse a whole file. If it has a value on each line, the document is a list of those."""
    is_lines = extension(source.name) in ("jsonl", "ndjson")
    return Document(source.path, "JSON", *parse_json(source, is_lines=is_lines))
