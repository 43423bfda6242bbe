"""What the values in the side columns say: each side's role, and whether they agree with the files' names."""

import numpy as np

from groupaudit.arrays.bridge import TEXT
from groupaudit.arrays.counting import mark
from groupaudit.build.bare_lists import lines_of_tables
from groupaudit.build.layout import Layout, SideLayout
from groupaudit.build.rows import Rows
from groupaudit.build.sides import read_sides, side_names
from groupaudit.build.store import MANIFEST, ColumnStore
from groupaudit.build.tables import FOLD, PATH, SIDE
from groupaudit.infer.words import TEST_PARTS, role_of
from groupaudit.model.blocks import nests
from groupaudit.model.names import EXCLUDED_SIDE, EXCLUDED_SIDES, Role, side_name
from groupaudit.model.questions import Question, answer
from groupaudit.spec.mentions import mentioned_sides

_VALUES_JUDGED = 100


def find_roles(store: ColumnStore, layout: SideLayout) -> dict[str, Role]:
    """Give the role of every side that has one in its name."""
    names = {*layout.renames.values(), layout.rest or ""}
    for column in layout.placing:
        names.update(side_names(store, column, renames={}))
    return {name: role for name in names if (role := role_of(name))}


def with_query_and_gallery_as_test(layout: Layout) -> Layout:
    """Beside a train side, the values `query` and `gallery` are parts of test, unless an option names them."""
    sides = layout.sides
    if "train" not in sides.roles.values():
        return layout
    names = {name for column in sides.sides for name in side_names(layout.store, column, sides.renames)}
    parts = names.intersection(TEST_PARTS)
    if not parts or len(names & {"test", *parts}) < 2 or parts & mentioned_sides(layout.spec):
        return layout
    renames = {**dict.fromkeys(parts, "test"), **sides.renames}
    return layout._replace(sides=sides._replace(renames=renames, roles={**sides.roles, "test": "test"}))


def refuse_contradicting_folds(store: ColumnStore, column: str) -> None:
    """Refuse a recognised fold column unless it groups the rows just as the folds in the files' names do."""
    by_column = Rows(store).cells(column, stack=MANIFEST)
    by_path = Rows(store).cells(FOLD, stack=MANIFEST)
    if not (nests(by_column, by_path) and nests(by_path, by_column)):
        raise Question(
            f"The files are named as folds, but their column {column} says otherwise",
            f"Add --fold {column} to go by the column, or --fold @path to go by the files.",
            answers=[
                answer("--fold", [PATH], "the files are the folds"),
                answer("--fold", [column], "it has the folds"),
            ],
        )


def holds_sides(store: ColumnStore, column: str) -> bool:
    """Tell whether a column that is named like one of sides has a side word, or excludes rows."""
    values = store.in_manifest(column).values[:_VALUES_JUDGED].cast(TEXT).to_pylist()
    return any(role_of(value) or value.lower() in EXCLUDED_SIDES for value in values)


def refuse_contradicting_sides(store: ColumnStore, column: str, layout: SideLayout) -> None:
    """Refuse a file that is named as one side while its side column says another, or several."""
    manifest = store.stacks[MANIFEST]
    said = read_sides(Rows(store), column, layout)
    codes = said.with_excluded_last()
    names = [*said.names, EXCLUDED_SIDE]
    for source, lines in zip(manifest.inputs, lines_of_tables(manifest), strict=True):
        side = source.constant(SIDE)
        if side is None or source.stated_side is not None:
            continue
        test_parts = TEST_PARTS if role_of(side) == "test" else ()
        values = [names[code] for code in np.flatnonzero(mark(codes[lines], len(names)))]
        sides = dict.fromkeys("test" if value in test_parts else value for value in values)
        for value in sides:
            # A lone value such as `training` or `0` could be another name for the side.
            could_mean_it = role_of(value) == role_of(side) or (role_of(value) is None and value != EXCLUDED_SIDE)
            if value == side_name(side) or (could_mean_it and len(sides) == 1):
                continue
            named = [f"{own.constant(SIDE)}={own.table.path}" for own in manifest.inputs if own.constant(SIDE)]
            answers = [answer("--split", [column], "it has the sides"), answer("", named, "the files are the sides")]
            roles = {role_of(own.constant(SIDE) or "") for own in manifest.inputs}
            raise Question(
                f"{source.table.path} is named as one side, but its column {column} says otherwise",
                f"Add --split {column} to go by the column, or write SIDE=PATH to go by the files.",
                quoted=f"{side} against {value}",
                answers=reversed(answers) if roles.issuperset(map(role_of, sides)) else answers,
            )
