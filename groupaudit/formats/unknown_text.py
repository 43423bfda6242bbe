"""Text whose name does not give its format: `train.txt`, `utt2spk` or standard input."""

import codecs
import re

from groupaudit.errors import AuditError
from groupaudit.formats.content import FileContent
from groupaudit.formats.delimited import read_delimited
from groupaudit.formats.delimited.plain import read_plain
from groupaudit.formats.delimited.sampling import sample_lines
from groupaudit.formats.table import ReadOptions, Table

_OPENING_BYTES = 4096
_HEADER_WITHIN = 5
"""A header is looked for in this many lines."""
_PRINTED_COLLECTION = re.compile(rb"""\[\s*(["'\[{]|\d+[\s,]|np\.)|\{\s*(["']|\d+[,:])""")
"""How a list, set or dict begins when Python prints it."""


def read_unknown_text(source: FileContent, options: ReadOptions) -> list[Table]:
    """Read text as JSON if it parses, as a table if it has a header, and otherwise as plain lines."""
    opening = source.head(_OPENING_BYTES).lstrip(codecs.BOM_UTF8 + b" \t\r\n")
    if opening.startswith((b"[", b"{")):
        from groupaudit.formats.json_files import read_json
        from groupaudit.formats.json_parsing import MalformedJSON

        try:
            return read_json(source, options)
        except MalformedJSON as error:
            if _PRINTED_COLLECTION.match(opening):  # Taken as one id, it would overlap nothing.
                raise AuditError(
                    f"{error.cause}, nor is it a list of ids", "Save it as JSON, or one id a line."
                ) from None
    if options.always_header or (not options.columns and (source.is_stdin or _has_header(source, options))):
        return read_delimited(source, options)
    return [read_plain(source, options)]


def _has_header(source: FileContent, options: ReadOptions) -> bool:
    return any(line.known_names > 1 for line in sample_lines(source, options)[:_HEADER_WITHIN])
