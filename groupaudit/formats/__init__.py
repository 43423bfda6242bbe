"""Files and objects become tables here. Nothing above this package knows how a table was saved."""

from groupaudit.formats.extensions import MEDIA_EXTENSIONS, PACKED_EXTENSIONS, extension
from groupaudit.formats.readers import READABLE_EXTENSIONS, TABLE_EXTENSIONS, read_file, unreadable

__all__ = [
    "MEDIA_EXTENSIONS",
    "PACKED_EXTENSIONS",
    "READABLE_EXTENSIONS",
    "TABLE_EXTENSIONS",
    "extension",
    "read_file",
    "unreadable",
]
