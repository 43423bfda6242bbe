"""What the values in the side columns say: each side's role, and whether they agree with the files' names."""

import numpy as np

from groupaudit.arrays.counting import crosstab
from groupaudit.build.layout import SideLayout
from groupaudit.build.rows import Rows
from groupaudit.build.sides import EXCLUDED, read_sides, side_names
from groupaudit.build.store import MANIFEST, ColumnStore, Namespace
from groupaudit.build.tables import FOLD, SIDE
from groupaudit.errors import AuditError
from groupaudit.infer.vocabulary import role_of
from groupaudit.model.blocks import nests
from groupaudit.model.names import Role, side_name


def find_roles(store: ColumnStore, layout: SideLayout) -> dict[str, Role]:
    """Give the role of every side that has one in its name."""
    names = {*layout.renames.values(), layout.rest or ""}
    for column in filter(None, [*layout.sides, layout.fold]):
        names.update(side_names(store, column, renames={}))
    roles = {name: role_of(name) for name in names}
    return {name: role for name, role in roles.items() if role is not None}


def refuse_contradicting_folds(store: ColumnStore, column: str) -> None:
    """Refuse a recognised fold column unless it groups the rows just as the folds in the files' names do."""
    if not store.stacks[MANIFEST].has(FOLD):
        return
    rows = Rows(store)
    by_column = rows.cells(column, Namespace.of(MANIFEST, column))
    by_path = rows.cells(FOLD, Namespace.of(MANIFEST, FOLD))
    if not (nests(by_column, by_path) and nests(by_path, by_column)):
        raise AuditError(
            f"The files are named as folds, but their column {column} says otherwise",
            f"Add --fold {column} to go by the column, or --fold @path to go by the files.",
        )


def refuse_contradicting_sides(store: ColumnStore, column: str, layout: SideLayout) -> None:
    """Refuse a file that is named as one side while its side column says another, or several."""
    sources = store.stacks[MANIFEST].inputs
    said = read_sides(Rows(store), column, layout)
    names = [*said.names, "excluded"]
    codes = np.where(said.codes == EXCLUDED, len(said.names), said.codes.astype(np.int32))
    file_of_line = np.repeat(np.arange(len(sources)), [source.table.rows for source in sources])
    cells = crosstab(file_of_line, len(sources), codes, len(names))

    said_in_file: dict[int, list[str]] = {}
    for file, code in zip(cells.a.tolist(), cells.b.tolist(), strict=True):
        said_in_file.setdefault(file, []).append(names[code])
    for file, values in said_in_file.items():
        source = sources[file]
        side = source.constant(SIDE)
        if side is None or source.stated_side is not None:
            continue
        for value in values:
            if value != side_name(side) and (len(values) > 1 or not _could_mean(value, side)):
                raise AuditError(
                    f"{source.table.path} is named as one side, but its column {column} says otherwise",
                    f"Add --split {column} to go by the column, or write SIDE=PATH to go by the files.",
                    quoted=f"{side} against {value}",
                )


def _could_mean(value: str, side: str) -> bool:
    """Tell whether a value such as `training` or `0` could be another name for the side."""
    return role_of(value) == role_of(side) or (role_of(value) is None and value != "excluded")
