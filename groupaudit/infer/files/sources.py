"""A file, the media of a folder or a table in memory, which is opened when it is first needed."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from itertools import product
from urllib.parse import unquote

from groupaudit.arrays.bridge import texts
from groupaudit.build.sampling import whole_column
from groupaudit.build.tables import MEDIA_SHAPE, InputTable
from groupaudit.errors import AuditError
from groupaudit.formats.documents.json_files import Document
from groupaudit.formats.documents.json_values import too_deep
from groupaudit.formats.extensions import extension
from groupaudit.formats.readers import read_file
from groupaudit.formats.storage.content import FileContent
from groupaudit.formats.storage.locations import refuse_database
from groupaudit.formats.table import ReadOptions, Table, id_list
from groupaudit.infer.files.path_names import PathName
from groupaudit.infer.parts.wide import sides_in_columns
from groupaudit.infer.words import SIDES, convention, role_of
from groupaudit.model.names import column_name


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
        if self.error and not os.path.isfile(self.path):
            raise self.error
        if options not in self._tables:
            self._tables[options] = self._read(options)
        return self._tables[options]

    def opened(self, columns: tuple[str, ...] = ()) -> list[Table]:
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
            refuse_database(self.path)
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
    except RecursionError:  # Brackets in its strings hid its depth.
        raise too_deep(path) from None


def add_partition(table: Table, folder: str) -> None:
    """Give a table the column that a Hive partition stands for. A side column of its own must agree."""
    name, text = map(unquote, folder.split("=", 1))
    if not table.has(column_name(name)):
        table.constants[name] = "" if text == "__HIVE_DEFAULT_PARTITION__" else text
    elif convention(name, SIDES) and role_of(text):
        sides = whole_column(InputTable(table), column_name(name)).unique().to_pylist()
        if set(map(role_of, sides)) - {role_of(text), None}:
            raise AuditError(f"{table.path}: its column {name!r} contradicts its folder", "Mend one of them.")
