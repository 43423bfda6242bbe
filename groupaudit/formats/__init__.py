"""Files and objects become tables here. Nothing above this package knows how a table was saved."""

from groupaudit.formats.readers import read_file

__all__ = ["read_file"]
