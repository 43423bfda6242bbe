"""Open what the arguments name, and add the columns that the options make."""

import os
import re
from collections.abc import Iterator, Sequence
from glob import glob
from typing import Any, NamedTuple

from groupaudit.errors import AuditError
from groupaudit.formats.table import ReadOptions, Table
from groupaudit.formats.wide import is_wide, read_wide
from groupaudit.infer.folders import read
from groupaudit.infer.vocabulary import KNOWN_NAMES
from groupaudit.model.names import column_name
from groupaudit.spec.options import Options
from groupaudit.wording import did_you_mean, listed

ROW = "@row"


class Derivation(NamedTuple):
    column: str
    pattern: re.Pattern[str] | None
    """None for a plain copy."""


class Source(NamedTuple):
    """A table, and the columns made for it: constants and derivations."""

    table: Table
    made: dict[str, str | Derivation]
    named_side: str | None = None

    def has(self, column: str) -> bool:
        return column in self.made or self.table.has(column)


class Frame(NamedTuple):
    """Tables that are read as one, end to end."""

    sources: list[Source]

    @property
    def tables(self) -> list[Table]:
        return [source.table for source in self.sources]

    @property
    def name(self) -> str:
        return listed(list(dict.fromkeys(table.path for table in self.tables)), 3)

    @property
    def columns(self) -> list[str]:
        """Those that any of the tables has, less the built-in ones."""
        layouts = dict.fromkeys((*source.table.headers, *source.made) for source in self.sources)
        names = dict.fromkeys(column_name(name) for layout in layouts for name in layout)
        return [name for name in names if not name.startswith("@")]

    def has(self, column: str) -> bool:
        return any(source.has(column) for source in self.sources)

    def require(self, column: str, option: str, remedy: str = "") -> None:
        """Every table with rows must have the column."""
        if not self.has(column):
            raise no_such_column(column, option, [self], remedy)
        for source in self.sources:
            if not source.has(column) and (source.table.side is None or source.table.rows):
                raise AuditError(
                    f"{source.table.path} has no column {column!r} for {option}, though other files do",
                    remedy or "Give it that column, or name the columns that all share.",
                )


def no_such_column(column: str, option: str, frames: Sequence[Frame], remedy: str = "") -> AuditError:
    columns = list(dict.fromkeys(name for frame in frames for name in frame.columns))
    return AuditError(
        f"{option}: there is no column {column!r} in {' or '.join(frame.name for frame in frames)}",
        remedy or "Check the name. If a file has no header, name its columns with --columns.",
        quoted=f"{did_you_mean(column, columns)}Its columns: {listed(columns, 30)}",
    )


def require_anywhere(column: str, option: str, frames: Sequence[Frame]) -> None:
    if not any(frame.has(column_name(column)) for frame in frames):
        raise no_such_column(column, option, frames)


def hints_for(options: Options, *, members: bool = False) -> ReadOptions:
    names = options.members_columns if members else options.columns
    left, _, right = (options.id or "id").partition("=")
    mentioned = [*options.key, *options.seen, *options.split, *options.per, *options.derive]
    mentioned += filter(None, [options.id, options.label, options.fold, options.inner, options.time, options.count])
    words = [*mentioned, *(word for text in mentioned for word in re.split("[=,/:]", text))]
    return ReadOptions(
        columns=tuple(name.strip() for name in names.split(",")) if names else (),
        columns_option="--members-columns" if members else "--columns",
        id_column=(right or left) if members else left,
        encoding=options.encoding,
        known=KNOWN_NAMES,
        expected=frozenset(map(column_name, words)),
    )


def split_name(argument: Any) -> tuple[str | None, Any]:
    """`NAME=PATH`, or in Python a `(name, table)` pair. An argument that exists as a path is a path."""
    if isinstance(argument, tuple) and len(argument) == 2 and isinstance(argument[0], str):
        return argument[0], os.fspath(argument[1]) if isinstance(argument[1], os.PathLike) else argument[1]
    if (
        isinstance(argument, str)
        and not os.path.exists(argument)
        and (match := re.fullmatch(r"([^=]+)=(.+)", argument))
    ):
        name, path = match[1], match[2]
        if not re.search(r"[\\]|^[./]", name) and (os.path.exists(path) or "/" not in name):
            return name, path
    return None, argument


def open_manifests(options: Options) -> Frame:
    if not options.manifest:
        raise AuditError("No manifest was given", "Name one, or set `manifest` in groupaudit.toml.")
    hints, sources = hints_for(options), list[Source]()
    for number, argument in enumerate(options.manifest, 1):
        side, given = split_name(argument)
        label = f"<{side or 'data'}>" if side or len(options.manifest) == 1 else f"<data {number}>"
        for found in _read_all(given, hints, label):
            for table in read_wide(found, hints) if is_wide(found, hints) else [found]:
                if side is not None and table.side is not None and table.split:
                    raise AuditError(f"{table.path} names its own sides", f"Drop the {side}= before it.")
                sources.append(Source(table, {}, side))
    return Frame(sources)


def open_members(options: Options) -> list[tuple[Frame, str | None]]:
    """Each membership table, and the column to join it on if that is not the row id."""
    opened = []
    for argument in options.members:
        given, column = argument if isinstance(argument, tuple) else (argument, None)
        if isinstance(given, str) and not os.path.exists(given) and (match := re.fullmatch(r"(..+):([^/\\]+)", given)):
            given, column = match[1], match[2]
        given = os.fspath(given) if isinstance(given, os.PathLike) else given
        tables = _read_all(given, hints_for(options, members=True), "<members>")
        opened.append((Frame([Source(table, {}) for table in tables]), column and column_name(column)))
    return opened


def _read_all(given: Any, hints: ReadOptions, name: str) -> Iterator[Table]:
    """No shell expands the patterns in a config file or after `SIDE=`."""
    is_pattern = isinstance(given, str) and "*" in given and not os.path.exists(given)
    for each in (is_pattern and sorted(glob(given, recursive=True))) or [given]:
        yield from read(each, hints, name)


def add_derived(derivations: Sequence[str], frames: Sequence[Frame]) -> None:
    for text in derivations:
        if not (match := re.fullmatch(r"([^=]+)=([^:]+):(.+)", text, re.DOTALL)):
            raise AuditError(
                f"--derive {text} is not NAME=COLUMN:REGEX", r"For example: --derive 'patient=file:^(p\d+)_'."
            )
        name, column = column_name(match[1]), column_name(match[2])
        try:
            derivation = Derivation(column, re.compile(match[3]))
        except re.error as error:
            raise AuditError(f"--derive {name}: its regular expression is not valid: {error}") from None
        having = [source for frame in frames for source in frame.sources if source.has(column)]
        if column.startswith("@"):  # every file has these, and the manifest's are meant
            having = [source for source in frames[0].sources if source.has(column)] or having
        if not having:
            raise no_such_column(column, f"--derive {name}", frames)
        if any(name in source.made for source in having):
            raise AuditError(f"--derive makes {name} twice", "Give each new column a name of its own.")
        # A table's own column of that name is replaced only if no table lacks it.
        for source in [source for source in having if not source.has(name)] or having:
            source.made[name] = derivation
