"""Read the columns, keys and joins that the options state, against the columns that there are."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import product

import numpy as np

from groupaudit.build.layout import Columns, Join, KeyLayout, Layout
from groupaudit.build.rows import FIRST_MEMBERS
from groupaudit.build.store import MANIFEST, ColumnRef, Namespace
from groupaudit.build.tables import ROW, WHOLE_ROW, Derived, Stacks, TableStack, tables_of
from groupaudit.columns.coding import encode
from groupaudit.errors import AuditError
from groupaudit.formats.table import ReadOptions, Table
from groupaudit.model.dataset import KeyClaim
from groupaudit.model.names import column_name, without_repeats
from groupaudit.spec.audit import AuditSpec, mentioned_spellings
from groupaudit.spec.parse import Derivation
from groupaudit.spec.paths import Argument
from groupaudit.wording import did_you_mean, listed

MOST_COLUMNS_LISTED = 30


def all_columns(stacks: Stacks) -> list[str]:
    return without_repeats(column for stack in stacks for column in stack.columns)


def exists(column: str, stacks: Stacks) -> bool:
    return any(stack.has(column_name(column)) for stack in stacks)


def no_such_column(column: str, option: str, stacks: Stacks, remedy: str = "") -> AuditError:
    """Make the error for a column that an option names, and that none of the stacks has."""
    columns = all_columns(stacks)
    return AuditError(
        f"{option}: there is no column {column!r} in {' or '.join(stack.name for stack in stacks)}",
        remedy or "Check the name. If a file has no header, name its columns with --columns.",
        quoted=f"{did_you_mean(column, columns)}Its columns: {listed(columns, MOST_COLUMNS_LISTED)}",
    )


def divided(text: str, separator: str, stacks: Stacks) -> list[str]:
    """Cut an option's text at a separator, unless the whole of it is the name of a column."""
    return [text] if exists(text, stacks) else text.split(separator)


def require_anywhere(columns: Iterable[str | None], option: str, stacks: Stacks) -> None:
    """Refuse the first of an option's columns that no stack has. None is an option that was not given."""
    for column in columns:
        if column is not None and not exists(column, stacks):
            raise no_such_column(column, option, stacks)


def require_throughout(column: str, option: str, stack: TableStack, remedy: str = "") -> None:
    """Refuse unless every table of the stack has the column. A side with no rows needs none."""
    if not stack.has(column):
        raise no_such_column(column, option, [stack], remedy)
    for source in stack.inputs:
        is_empty_side = source.table.side is not None and not source.rows
        if not source.has(column) and not is_empty_side:
            raise AuditError(
                f"{source.path} has no column {column!r} for {option}, though other files do",
                remedy or "Give it that column, or name the columns that all share.",
            )


def with_derived(derivations: Sequence[Derivation], stacks: Stacks) -> list[TableStack]:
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
    for (name, column, pattern), stack in product(layout.spec.derivations, layout.stacks):
        derived_in = [source.path for source in stack.inputs if name in source.made]
        for source in stack.inputs if derived_in else ():
            if name in source.made or not (source.has(name) and source.has(column) and source.rows):
                continue
            derived = source.with_column(name, Derived(column, pattern))
            source.table.load([name, derived.origin(name)])
            own, made = encode([source.pieces(name), derived.pieces(name)], lists=False).columns
            if np.any((own.target != made.target) & (own.target >= 0) & (made.target >= 0)):
                raise AuditError(
                    f"--derive makes {name} for {derived_in[0]}, but the column {name} of "
                    f"{source.path} has other values than it would make there, so the two cannot be compared",
                    f"Derive it in every file under a new name, as in --derive '{name}2=...' --key {name}2, "
                    "or mend the pattern.",
                )


def stated_columns(spec: AuditSpec, stacks: Stacks) -> set[str]:
    """Collect the columns to which an option has given a use other than that of a key. Those of values must exist."""
    options = dict.fromkeys(spec.labels, "--label")
    if spec.count_column:
        options[spec.count_column] = "--count"
    options |= zip(spec.time_columns, ("--time", "--time-end"), strict=False)
    options |= dict.fromkeys(spec.place_columns, "--place")
    for column, option in options.items():
        require_anywhere([column], option, stacks)
    return {*options, *spec.sides.columns}


def prefer_exact_names(stacks: Stacks, spec: AuditSpec, further: Iterable[str] = ()) -> None:
    """Where columns differ only in case, use the one that the options, or some further names, spell exactly."""
    joins = [text.rpartition(":")[2] for text in spec.members if isinstance(text, str) and ":" in text]
    spellings = mentioned_spellings(spec, *further, *joins)
    for table in tables_of(stacks):
        table.prefer(spellings)


def stated_read_options(spec: AuditSpec, *, for_members: bool) -> ReadOptions:
    """Tell the readers which columns the options name, in the manifest or in a membership table."""
    manifest_id, _, members_id = (spec.id or "id").partition("=")
    headings = spec.members_columns if for_members else spec.columns
    return ReadOptions(
        columns=tuple(map(str.strip, headings.split(","))) if headings else (),
        columns_option="--members-columns" if for_members else "--columns",
        id_column=members_id if for_members and members_id else manifest_id,
        encoding=spec.usual_encoding,
        expected=frozenset(map(column_name, mentioned_spellings(spec))),
        side_columns=frozenset(spec.sides.placing),
    )


def stated_keys(texts: Sequence[str], claim: KeyClaim, stacks: Stacks, *, option: str) -> Iterator[KeyLayout]:
    """Read `speaker`, `a,b` (two keys), `site/patient`, `NAME=a,b` and `NAME=a+b`.

    A real column name wins over that syntax.
    """
    scoped = partial(_scoped_columns, stacks=stacks, option=option)
    for text in map(str.strip, texts):
        is_column = exists(text, stacks)
        name, _, columns = text.rpartition("=")
        if "+" in columns and not is_column and not all(exists(column, stacks) for column in re.split("[,/]", columns)):
            pool = tuple(map(scoped, columns.split("+")))
            if len(pool) != 2 or pool[0] == pool[1] or len(pool[0]) != len(pool[1]):
                raise AuditError(f"{option} {text} is not a pair", "Write two columns, as in edge=source+target.")
            yield KeyLayout(name.strip() or text, text, pool, claim, is_unordered_pair=True)
        elif is_column or "=" not in text:
            for written in map(str.strip, divided(text, ",", stacks)):
                yield KeyLayout(written, written, (scoped(written),), claim)
        else:
            name, _, columns = text.partition("=")
            pool = tuple(dict.fromkeys(map(scoped, divided(columns, ",", stacks))))
            if not name.strip() or len(set(map(len, pool))) > 1:
                raise AuditError(f"{option} {text} is not a key", "Write speaker, site/patient or protein=a,b.")
            yield KeyLayout(name.strip(), text, pool, claim)


def _scoped_columns(text: str, stacks: Stacks, option: str) -> Columns:
    """Read `COLUMN` or `A/B`, whose columns must exist."""
    names = divided(text, "/", stacks)
    require_anywhere(map(str.strip, names), option, stacks)
    return tuple(map(column_name, names))


def parse_content(text: str, stacks: Stacks, *, option: str = "--content") -> KeyLayout:
    """Read `COLUMN`, `A/B`, `NAME=A,B` or `@all`, whose columns are settled later. A real column name wins."""
    text = text.strip()
    if text == WHOLE_ROW:
        return KeyLayout(text, text, (), kind="content")
    if "=" in text and "+" not in text and not exists(text, stacks):
        (key,) = stated_keys([text], "apart", stacks, option=option)
    else:
        key = KeyLayout(text, text, (_scoped_columns(text, stacks, option),))
    if not any(stack.has_all(key.columns) for stack in stacks):
        raise AuditError(f"{option} {text}: no one table has all of these columns", "Compare each on its own.")
    return key._replace(kind="content")


def parse_files(text: str, stacks: Stacks, *, option: str = "--files") -> KeyLayout:
    """Read `COLUMN` or `COLUMN:FOLDER`. A real column name wins over that syntax."""
    name = text
    folder = None
    if ":" in text and not exists(text, stacks):
        name, _, folder = text.partition(":")
    require_anywhere([name.strip()], option, stacks)
    return KeyLayout(name.strip(), text, ((column_name(name),),), kind="files", folder=folder)


def require_keys_throughout(keys: Sequence[KeyLayout], stacks: Stacks) -> None:
    """A key that only one stack supplies must be in all of that stack's files."""
    for key in keys:
        option = f"--{key.kind}"
        remedy = "Give the column one name in all of them."
        if key.kind == "identity":
            option = "--key"
            remedy = "Give it that column, pass only the files that have it, or name the keys that all have with --key."
        if key.kind == "content" and len(key.pool) > 1:
            for source in (source for stack in stacks if stack.has_all(key.columns) for source in stack.inputs):
                if not any(all(map(source.has, columns)) for columns in key.pool):
                    raise AuditError(
                        f"{source.path} has none of the columns of --content {key.written}", "Add its own."
                    )
            continue
        for column in key.columns:
            having = [stack for stack in stacks if stack.has(column)]
            if len(having) == 1:
                require_throughout(column, option, having[0], remedy)


def one_of_each_name(keys: Sequence[KeyLayout]) -> list[KeyLayout]:
    """Keep the first key of each name, and refuse two that cannot both be meant."""
    kept: dict[str, KeyLayout] = {}
    for key in keys:
        first = kept.setdefault(key.name.lower(), key)
        if (first.pool, first.kind, first.is_unordered_pair) != (key.pool, key.kind, key.is_unordered_pair):
            raise AuditError(f"Two different keys are named {key.name!r}", "Rename one, as in NAME=COLUMN.")
        if {first.claim, key.claim} == {"apart", "seen"}:
            raise AuditError(
                f"{key.name} cannot both stay on one side and be seen in train", "Drop its --key or its --seen."
            )
    return list(kept.values())


def key_of_aliases(argument: Argument, table: Table, keys: Sequence[KeyLayout]) -> KeyLayout:
    """Find the key that was named, or the only key, or the key that one of the table's columns is named for."""
    if argument.name is None and len(keys) == 1:
        return keys[0]
    names = set(map(column_name, [argument.name] if argument.name else table.headers))
    matches = [key for key in keys if key.name.lower() in names]
    if len(matches) != 1:
        raise AuditError(
            f"--aliases: it is not clear which key {table.path} belongs to",
            f"Write --aliases KEY={table.path}, with one of: {listed([key.name for key in keys])}.",
        )
    return matches[0]


def stated_id(written: str, manifest: TableStack) -> Columns:
    """Give the manifest's columns that `--id` names."""
    columns = _id_columns(divided(written, "=", [manifest])[0], manifest)
    for column in columns:
        is_own_position = column == ROW and not manifest.has(ROW) and len(manifest.inputs) == 1
        if not is_own_position:
            require_throughout(column, "--id", manifest)
    return columns


def _id_columns(text: str, stack: TableStack) -> Columns:
    return tuple(map(column_name, divided(text, "/", [stack])))


def join_on_stated_id(written: str, stack: TableStack, earlier: Stacks) -> Join:
    """Join a table to the manifest as `--id` says. In `A=B`, the first is the manifest's name for the id."""
    manifest = earlier[MANIFEST]
    manifest_half, *rest = divided(written, "=", [manifest])
    right = _id_columns("=".join(rest) or manifest_half, stack)
    if len(earlier) > 1 and not stack.has_all(right):  # A further table may use the manifest's name.
        right = _id_columns(manifest_half, stack)
    for column in right:
        if column != ROW:
            require_throughout(column, "--id", stack, "If the two tables name it differently, write --id A=B.")
    return Join(stated_id(written, manifest), right)


def join_on_column(column: str, stack: TableStack, earlier: Stacks) -> Join:
    """Join a table to the first earlier one that has the column, or else to bare lists."""
    columns = _id_columns(column, stack)
    for name in columns:
        require_throughout(name, "--members", stack)
    for position, other in enumerate(earlier):
        if other.has_all(columns):
            return Join(columns, columns, position, on_row_id=False)
    lists = earlier[MANIFEST].tables
    if len(earlier) == 1 and len(columns) == 1 and all(table.bare for table in lists):
        return Join((column_name(lists[0].names[0]),), columns, on_row_id=False)
    raise no_such_column(column, f"--members {stack.name}:{column}", earlier, "Make it with --derive, or use --id A=B.")


def with_namespaces(joins: Sequence[Join], stacks: Stacks, *, has_rest: bool) -> Iterator[Join]:
    """Give each join its namespaces, once the membership tables are in order. The first table's joins come first."""
    for join in joins:
        ids = {join.left_stack: join.left}
        if has_rest and join.left_stack == MANIFEST:
            # The rows that --rest adds have no line in the manifest, so they join by their id in the first table.
            ids[FIRST_MEMBERS] = next(filter(stacks[FIRST_MEMBERS].has_all, [join.right, join.left]), joins[0].right)
        ids[join.stack] = join.right
        if len(set(map(len, ids.values()))) > 1:
            raise AuditError(f"--id {join.written} has more columns on one side of the = than on the other")
        parts = zip(*ids.values(), strict=True)
        yield join._replace(namespaces=tuple(Namespace(tuple(map(ColumnRef, ids, names))) for names in parts))
