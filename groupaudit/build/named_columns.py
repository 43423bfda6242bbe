"""Find the columns that the options name, and add those that they make."""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from groupaudit.build.layout import Layout
from groupaudit.build.store import MANIFEST
from groupaudit.build.tables import Derived, TableStack, tables_of
from groupaudit.columns.coding import encode
from groupaudit.errors import AuditError
from groupaudit.formats.table import ReadOptions
from groupaudit.model.names import column_name
from groupaudit.spec.audit import AuditSpec, Derivation, StatedSides
from groupaudit.spec.mentions import mentioned_spellings
from groupaudit.wording import did_you_mean, listed

MOST_COLUMNS_LISTED = 30


def all_columns(stacks: Sequence[TableStack]) -> list[str]:
    return list(dict.fromkeys(column for stack in stacks for column in stack.columns))


def exists(column: str, stacks: Sequence[TableStack]) -> bool:
    return any(stack.has(column_name(column)) for stack in stacks)


def no_such_column(column: str, option: str, stacks: Sequence[TableStack], remedy: str = "") -> AuditError:
    """Make the error for a column that an option names, and that none of the stacks has."""
    columns = all_columns(stacks)
    return AuditError(
        f"{option}: there is no column {column!r} in {' or '.join(stack.name for stack in stacks)}",
        remedy or "Check the name. If a file has no header, name its columns with --columns.",
        quoted=f"{did_you_mean(column, columns)}Its columns: {listed(columns, MOST_COLUMNS_LISTED)}",
    )


def divided(text: str, separator: str, stacks: Sequence[TableStack]) -> list[str]:
    """Cut an option's text at a separator, unless the whole of it is the name of a column."""
    return [text] if exists(text, stacks) else text.split(separator)


def require_anywhere(column: str, option: str, stacks: Sequence[TableStack]) -> None:
    if not exists(column, stacks):
        raise no_such_column(column, option, stacks)


def require_throughout(column: str, option: str, stack: TableStack, remedy: str = "") -> None:
    """Refuse unless every table of the stack has the column. A side with no rows needs none."""
    if not stack.has(column):
        raise no_such_column(column, option, [stack], remedy)
    for source in stack.inputs:
        is_empty_side = source.table.side is not None and not source.table.rows
        if not source.has(column) and not is_empty_side:
            raise AuditError(
                f"{source.table.path} has no column {column!r} for {option}, though other files do",
                remedy or "Give it that column, or name the columns that all share.",
            )


def with_derived(derivations: Sequence[Derivation], stacks: Sequence[TableStack]) -> list[TableStack]:
    """Add each derived column to the tables that have its source column. The manifest is the first stack."""
    for name, column, pattern in derivations:
        # Every file has the built-in columns, and the manifest's are meant.
        is_built_in = column.startswith("@") and stacks[MANIFEST].has(column)
        searched = stacks[:1] if is_built_in else stacks
        having = [source for stack in searched for source in stack.inputs if source.has(column)]
        if not having:
            raise no_such_column(column, f"--derive {name}", stacks)
        if any(name in source.made for source in having):
            raise AuditError(f"--derive makes {name} twice", "Give each new column a name of its own.")
        # A table's own column of that name is replaced only if no table lacks it.
        chosen = [source for source in having if not source.has(name)] or having
        stacks = [stack.with_column(name, Derived(column, pattern), chosen) for stack in stacks]
    return list(stacks)


def refuse_unlike_spellings(layout: Layout) -> None:
    """Refuse a table whose own column is not what would be derived from it, as with 1 against p1."""
    for (name, column, pattern), stack in product(layout.spec.inputs.derivations, layout.store.stacks):
        derived_in = [source.table.path for source in stack.inputs if name in source.made]
        for source in stack.inputs if derived_in else ():
            if name in source.made or not (source.has(name) and source.has(column) and source.table.rows):
                continue
            derived = source.with_column(name, Derived(column, pattern))
            source.table.load([name, derived.origin(name)])
            own, made = encode([source.pieces(name), derived.pieces(name)], lists=False).columns
            if np.any((own.target != made.target) & (own.target >= 0) & (made.target >= 0)):
                raise AuditError(
                    f"--derive makes {name} for {derived_in[0]}, but the column {name} of "
                    f"{source.table.path} has other values than it would make there, so the two cannot be compared",
                    f"Derive it in every file under a new name, as in --derive '{name}2=...' --key {name}2, "
                    "or mend the pattern.",
                )


def stated_columns(spec: AuditSpec, stacks: Sequence[TableStack]) -> set[str]:
    """Collect the columns to which an option has given a use other than that of a key. Those of values must exist."""
    options = dict.fromkeys(spec.inputs.labels, "--label")
    if spec.inputs.count_column:
        options[spec.inputs.count_column] = "--count"
    if spec.claim.time:
        options |= zip(spec.claim.time.columns, ("--time", "--time-end"), strict=False)
    for column, option in options.items():
        require_anywhere(column, option, stacks)
    return {*options, *side_columns(spec.sides)}


def side_columns(stated: StatedSides) -> dict[str, str]:
    """Give each column that an option about sides names, with that option."""
    options = dict.fromkeys(stated.columns, "--split") | dict.fromkeys(stated.per, "--per")
    if stated.fold:
        options[stated.fold] = "--fold"
    if stated.inner:
        options[stated.inner] = "--inner"
    return options


def prefer_exact_names(stacks: Sequence[TableStack], spec: AuditSpec, further: Iterable[str] = ()) -> None:
    """Where columns differ only in case, use the one that the options, or some further names, spell exactly."""
    joins = [text.rpartition(":")[2] for text in spec.written.members if isinstance(text, str) and ":" in text]
    spellings = mentioned_spellings(spec.written, [*further, *joins])
    for table in tables_of(stacks):
        table.prefer(spellings)


def stated_read_options(spec: AuditSpec, *, for_members: bool) -> ReadOptions:
    """Tell the readers which columns the options name, in the manifest or in a membership table."""
    inputs = spec.inputs
    manifest_id, _, members_id = (inputs.id or "id").partition("=")
    return ReadOptions(
        columns=inputs.members_columns if for_members else inputs.manifest_columns,
        columns_option="--members-columns" if for_members else "--columns",
        id_column=members_id if for_members and members_id else manifest_id,
        encoding=inputs.encoding,
        expected=frozenset(map(column_name, mentioned_spellings(spec.written, filter(None, [inputs.id])))),
        side_columns=frozenset(filter(None, [*spec.sides.columns, spec.sides.fold])),
    )
