"""Columns of sides, folds and repeats, as small codes with names."""

from groupaudit.model.names import MAX_SIDES

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import crosstab
from groupaudit.arrays.counting import gather
from groupaudit.arrays.counting import tally
from groupaudit.build.coder import Namespace
from groupaudit.build.rows import Rows
from groupaudit.errors import AuditError
from groupaudit.model.blocks import nests
from groupaudit.model.names import side_name
from groupaudit.infer.paths import FOLD
from groupaudit.infer.paths import SIDE
from groupaudit.infer.plan import Plan
from groupaudit.model.names import EXCLUDED_SIDES
from groupaudit.model.names import ROLES
from groupaudit.model.names import natural_order
from groupaudit.infer.vocabulary import role_of

BLANK, EXCLUDED = -1, -2


class Named(NamedTuple):
    """A column of sides, folds or repeats: for each row, a position in `names`, or blank, or excluded."""

    codes: Ints
    names: list[str]

    def at(self, rows: Ints | None) -> Ints:
        return self.codes if rows is None else self.codes[rows]


def read_named(plan: Plan, rows: Rows, column: str, renames: Mapping[str, str] | None = None) -> Named:
    """With `renames`, the values are sides."""
    coded = rows.column(column, Namespace(((0, column),)))
    if coded.size > MAX_SIDES:
        raise AuditError(f"{column} has more than the limit of {MAX_SIDES:,} values", "Is it the right column?")
    assert coded.values is not None
    texts = [*map(str, coded.values.to_pylist()), ""]
    if renames is not None:
        texts = [renames.get(text, text) for text in map(str.lower, texts)]
    special = {"": BLANK} | ({} if renames is None else dict.fromkeys(EXCLUDED_SIDES, EXCLUDED))
    extra = [plan.layout.rest] if renames is not None and plan.layout.rest else []
    names = sorted({*texts, *extra} - special.keys(), key=_side_order if renames is not None else natural_order)
    positions = {name: position for position, name in enumerate(names)} | special
    table = np.array([positions[text] for text in texts], np.min_scalar_type(-len(names) - 2))
    codes = gather(table, coded.edges.target, table[-1])
    codes[rows.listed :] = positions[extra[0]] if extra else BLANK
    return Named(codes, names)


def refuse_contradictions(plan: Plan, rows: Rows) -> None:
    """A recognised column must agree with what the files' names say."""
    if plan.layout.fold not in (None, FOLD) and plan.layout.fold_guessed and plan.manifest.has(FOLD):
        folds, paths = (rows.column(name, Namespace(((0, name),))) for name in (plan.layout.fold or "", FOLD))
        if not (nests(folds, paths) and nests(paths, folds)):
            raise AuditError(
                f"The files are named as folds, but their column {folds.name} says otherwise",
                f"Add --fold {folds.name} to go by the column, or --fold @path to go by the files.",
            )
    for column in plan.layout.echoes:
        echo = read_named(plan, rows, column, plan.layout.renames)
        sources = plan.manifest.sources
        files = np.repeat(np.arange(len(sources)), [source.table.rows for source in sources])
        file_of = rows.lines(0).recoded(files).target
        values = np.where(echo.codes == EXCLUDED, len(echo.names), echo.codes.astype(np.int32))
        cells = crosstab(file_of, len(sources), values, len(echo.names) + 1)
        for file, value, count in zip(cells.a, cells.b, tally(cells.a, len(sources))[cells.a], strict=True):
            source, said = sources[file], [*echo.names, "excluded"][value]
            side = source.made[SIDE]
            if isinstance(side, str) and source.named_side is None and said != side_name(side):
                agrees = role_of(said) == role_of(side) or (role_of(said) is None and said != "excluded")
                if not agrees or count > 1:
                    raise AuditError(
                        f"{source.table.path} is named as one side, but its column {column} says otherwise",
                        f"Add --split {column} to go by the column, or write SIDE=PATH to go by the files.",
                        quoted=f"{side} against {said}",
                    )


def _side_order(name: str) -> tuple[int, list[tuple[int, str]]]:
    role = role_of(name)
    return len(ROLES) if role is None else ROLES.index(role), natural_order(name)
