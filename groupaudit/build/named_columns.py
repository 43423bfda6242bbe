"""Find the columns that the options name, and add those that they make."""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from groupaudit.build.layout import Layout
from groupaudit.build.tables import Derived, InputTable, TableStack, tables_of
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
    columns = all_columns(stacks)
    return AuditError(
        f"{option}: there is no column {column!r} in {' or '.join(stack.name for stack in stacks)}",
        remedy or "Check the name. If a file has no header, name its columns with --columns.",
        quoted=f"{did_you_mean(column, columns)}Its columns: {listed(columns, MOST_COLUMNS_LISTED)}",
    )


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
    stacks = list(stacks)
    for derivation in derivations:
        chosen = {id(source) for source in _tables_to_derive_in(derivation, stacks)}
        column = Derived(derivation.column, derivation.pattern)
        for position, stack in enumerate(stacks):
            inputs = [
                source.with_column(derivation.name, column) if id(source) in chosen else source
                for source in stack.inputs
            ]
            stacks[position] = TableStack(tuple(inputs))
    return stacks


def _tables_to_derive_in(derivation: Derivation, stacks: Sequence[TableStack]) -> list[InputTable]:
    having = [source for stack in stacks for source in stack.inputs if source.has(derivation.column)]
    if derivation.column.startswith("@"):  # every file has the built-in columns, and the manifest's are meant
        having = [source for source in stacks[0].inputs if source.has(derivation.column)] or having
    if not having:
        raise no_such_column(derivation.column, f"--derive {derivation.name}", stacks)
    if any(derivation.name in source.made for source in having):
        raise AuditError(f"--derive makes {derivation.name} twice", "Give each new column a name of its own.")
    # A table's own column of that name is replaced only if no table lacks it.
    return [source for source in having if not source.has(derivation.name)] or having


def refuse_unlike_spellings(layout: Layout) -> None:
    """Refuse a table whose own column is not what would be derived from it, as with 1 against p1."""
    for derivation, stack in product(layout.spec.inputs.derivations, layout.store.stacks):
        name = derivation.name
        derived_in = [source for source in stack.inputs if name in source.made]
        for source in stack.inputs if derived_in else ():
            can_be_compared = name not in source.made and source.has(name) and source.has(derivation.column)
            if can_be_compared and source.table.rows and _disagrees(source, derivation):
                raise AuditError(
                    f"--derive makes {name} for {derived_in[0].table.path}, but the column {name} of "
                    f"{source.table.path} has other values than it would make there, so the two cannot be compared",
                    f"Derive it in every file under a new name, as in --derive '{name}2=...' --key {name}2, "
                    "or mend the pattern.",
                )


def _disagrees(source: InputTable, derivation: Derivation) -> bool:
    derived = source.with_column(derivation.name, Derived(derivation.column, derivation.pattern))
    source.table.load([derivation.name, derived.origin(derivation.name)])
    own, made = encode([source.pieces(derivation.name), derived.pieces(derivation.name)], lists=False).columns
    return bool(np.any((own.target != made.target) & (own.target >= 0) & (made.target >= 0)))


def stated_columns(spec: AuditSpec, stacks: Sequence[TableStack]) -> set[str]:
    """Collect the columns to which an option has given a use other than that of a key. Those of values must exist."""
    options = dict.fromkeys(spec.inputs.labels, "--label")
    if spec.inputs.count_column:
        options[spec.inputs.count_column] = "--count"
    if spec.claim.time:
        options |= zip(spec.claim.time.columns, ("--time", "--time-end"), strict=False)
    for column, option in options.items():
        require_anywhere(column, option, stacks)
    return {*options, *_side_columns(spec.sides)}


def require_side_columns(stated: StatedSides, manifest: TableStack) -> None:
    for column, option in _side_columns(stated).items():
        require_anywhere(column, option, [manifest])


def _side_columns(stated: StatedSides) -> dict[str, str]:
    """Give each column that an option about sides names, with that option."""
    options = dict.fromkeys(stated.columns, "--split") | dict.fromkeys(stated.per, "--per")
    if stated.fold:
        options[stated.fold] = "--fold"
    if stated.inner:
        options[stated.inner] = "--inner"
    return options


def prefer_exact_names(stacks: Sequence[TableStack], spec: AuditSpec, further: Iterable[str] = ()) -> None:
    """Where columns differ only in case, use the one that the options, or some further names, spell exactly."""
    joins = [members for members in spec.written.members if isinstance(members, str)]
    join_columns = [members.rpartition(":")[2] for members in joins if ":" in members]
    spellings = mentioned_spellings(spec.written, [*further, *join_columns])
    for table in tables_of(stacks):
        table.prefer(spellings)


def stated_read_options(spec: AuditSpec, *, for_members: bool) -> ReadOptions:
    """Tell the readers which columns the options name, in the manifest or in a membership table."""
    manifest_id, _, members_id = (spec.inputs.id or "id").partition("=")
    options = ReadOptions(
        columns=spec.inputs.manifest_columns,
        columns_option="--columns",
        id_column=manifest_id,
        encoding=spec.inputs.encoding,
        expected=frozenset(map(column_name, mentioned_spellings(spec.written, filter(None, [spec.inputs.id])))),
        side_columns=frozenset(filter(None, [*spec.sides.columns, spec.sides.fold])),
    )
    if not for_members:
        return options
    return options._replace(
        columns=spec.inputs.members_columns, columns_option="--members-columns", id_column=members_id or manifest_id
    )
