"""Open one argument after another, and keep what was left unread and what went wrong."""

import os
from collections.abc import Sequence
from glob import glob
from pathlib import PurePath

from groupaudit.build.tables import MEDIA_SHAPE, Unread
from groupaudit.errors import AuditError
from groupaudit.formats.table import ReadOptions, Table
from groupaudit.infer.folders import Opened, read_files, read_folder
from groupaudit.infer.listing import fixed_folder, without_reports
from groupaudit.infer.locations import refuse_part_of_logged_table, refuse_url
from groupaudit.infer.named_files import count_shared
from groupaudit.infer.partitions import add_partitions
from groupaudit.infer.path_words import side_word_in
from groupaudit.infer.vocabulary import FOLDS, SIDES, convention
from groupaudit.spec.audit import AuditSpec


class Opener:
    """Opens the arguments of one kind: the manifests, the membership tables or the aliases."""

    def __init__(self, spec: AuditSpec, options: ReadOptions, arguments: Sequence[object]) -> None:
        self.options = options
        self.unread: list[Unread] = []
        self.obstacles: list[AuditError] = []
        self.files: set[str] = set()
        """Every file that was opened or tried."""
        self._reports = [path for _, path in spec.reports]
        self._encodings = {os.path.realpath(file): name for file, name in spec.inputs.file_encodings.items()}
        self._typed = set(map(os.path.abspath, spec.inputs.typed_paths))
        self._typed_names = tuple(map(os.path.basename, self._typed))
        paths = [argument for argument in arguments if isinstance(argument, str)]
        is_one_of_several = len(arguments) > 1 or any("*" in path for path in paths)
        self._folders_may_be_sides = is_one_of_several or spec.sides.rest is not None
        folders = [PurePath(os.path.abspath(fixed_folder(path))).parts for path in paths]
        self._above_all = folders[0][: count_shared(folders)] if folders else ()

    def open(self, data: object, *, name: str, side: str | None = None) -> Opened:
        """`name` stands for a table in memory in reports. An error is kept among the obstacles."""
        try:
            opened = self._open(data, name=name, side=side)
        except AuditError as error:
            opened = Opened([], obstacles=[error])
        self.unread += opened.unread
        self.obstacles += opened.obstacles
        return opened

    def _open(self, data: object, *, name: str, side: str | None) -> Opened:
        if not isinstance(data, str):
            from groupaudit.formats.objects import read_object

            return Opened(read_object(data, self.options, name))
        refuse_url(data)
        paths = expand(data, self._reports)
        if paths != [data]:
            refuse_part_of_logged_table(fixed_folder(data))
        tables: list[Table] = []
        unread: list[Unread] = []
        obstacles: list[AuditError] = []
        for path in paths:
            opened = self._open_path(path, side)
            tables += opened.tables
            unread += opened.unread
            obstacles += opened.obstacles
        for table in tables:
            add_partitions(table, self.options, above_all=self._above_all)
        # What another argument names is read by that one.
        return Opened(tables, [entry for entry in unread if not self._is_typed(entry.path)], obstacles)

    def _open_path(self, path: str, side: str | None) -> Opened:
        if not os.path.isdir(path):
            return read_files([path], self._options_for)
        name = os.path.basename(os.path.abspath(path))
        if side is None and self._folders_may_be_sides and side_word_in(name):
            side = name
        opened = read_folder(path, self._options_for, side=side, reports=self._reports)
        own_tables = [table for table in opened.tables if not self._belongs_to_another_argument(table)]
        return opened._replace(tables=own_tables or opened.tables)

    def _belongs_to_another_argument(self, table: Table) -> bool:
        """Tell whether a table with no side is named elsewhere, as meta.csv is in `data -m data/meta.csv`."""
        if not self._is_typed(table.path) or table.side is not None or side_word_in(os.path.basename(table.path)):
            return False
        return table.shape != MEDIA_SHAPE and not any(convention(name, SIDES + FOLDS) for name in table.headers)

    def _is_typed(self, path: str) -> bool:
        return path.rstrip(os.sep).endswith(self._typed_names) and os.path.abspath(path) in self._typed

    def _options_for(self, path: str) -> ReadOptions:
        self.files.add(path)
        if not self._encodings:
            return self.options
        return self.options._replace(encoding=self._encodings.get(os.path.realpath(path), self.options.encoding))


def expand(path: str, reports: Sequence[str]) -> list[str]:
    """Expand a pattern, since no shell does that in a config file or after `SIDE=`."""
    if "*" not in path or os.path.exists(path):
        return [path]
    return sorted(without_reports(glob(path, recursive=True), reports)) or [path]
