"""Which columns put rows on sides, in folds and in splits, and whether their values agree with the files' names."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from groupaudit.arrays.bridge import TEXT
from groupaudit.arrays.counting import occurring
from groupaudit.build.layout import Columns
from groupaudit.build.rows import Rows
from groupaudit.build.sides import read_sides, side_names
from groupaudit.build.stated import MOST_COLUMNS_LISTED, require_anywhere, require_throughout
from groupaudit.build.store import MANIFEST, ColumnStore, Namespace
from groupaudit.build.tables import FOLD, PATH, SIDE, SPLIT, Derived, TableStack
from groupaudit.errors import AuditError
from groupaudit.infer.words import FOLDS, SIDES, TEST_PARTS, convention, named_as, role_of
from groupaudit.model.blocks import nests
from groupaudit.model.interpretation import Answer, Question, answer
from groupaudit.model.names import EXCLUDED_SIDE, EXCLUDED_SIDES, side_name
from groupaudit.spec.audit import AuditSpec, mentioned_sides
from groupaudit.spec.parse import SideLayout
from groupaudit.wording import listed

_VALUES_JUDGED = 100


class FoundSides(NamedTuple):
    manifest: TableStack
    """With the columns that its paths imply."""
    layout: SideLayout = SideLayout()
    echoes: Columns = ()
    """Recognised side columns that must agree with the sides that the files give."""
    guesses: Answer = ()


def find_sides(stated: SideLayout, manifest: TableStack, free: Sequence[str]) -> FoundSides:
    """Take the columns that the options name, or else those of the `free` ones that have conventional names."""
    require_anywhere(stated.sides, "--split", [manifest])
    require_anywhere(stated.per, "--per", [manifest])
    require_anywhere([stated.fold], "--fold", [manifest])
    require_anywhere([stated.inner], "--inner", [manifest])
    guesses: Answer = ()
    sides = stated.sides
    sideless = TableStack(tuple(source for source in manifest.inputs if SIDE not in source.made))
    if not sides and sideless.inputs:
        sides = _recognise(free, SIDES, what="side", option="--split")
        guesses += answer("--split", sides, "it is named like a column of sides")

    echoes: Columns = ()
    if manifest.has(SIDE):
        manifest = _with_side_throughout(manifest, sideless, sides)
        sides = (SIDE,)
        # SIDE=PATH overrules a side column, which the report then lists as not checked.
        if any(source.stated_side is None for source in manifest.inputs):
            echoes = tuple(named_as(SIDES, free))
    else:
        for column in sides:
            require_throughout(column, "--split", manifest, "Name each file's side, as in train=PATH.")

    fold = stated.fold
    if fold is None:
        folds = _recognise(free, FOLDS, what="fold", option="--fold")
        guesses += answer("--fold", folds, "it is named like a column of folds")
        if folds:
            fold = folds[0]
        elif manifest.has(FOLD) and PATH not in stated.per:
            fold = FOLD
    if not sides and not fold:
        raise AuditError(
            f"Nothing in {manifest.name} says which side each row is on",
            "Name the column with --split or --fold, or give a file for each side, as in train=PATH test=PATH. "
            "A file with no header needs --columns, as in --columns id,split.",
            quoted=f"columns: {listed(manifest.columns, MOST_COLUMNS_LISTED)}",
        )

    per = (SPLIT, *stated.per) if manifest.has(SPLIT) else stated.per
    # A recognised column that only repeats the number of a file's own split has nothing to add.
    skips_lone_fold = bool(per) and stated.fold is None
    layout = stated._replace(sides=sides, fold=fold, per=per, skips_lone_fold=skips_lone_fold)
    return FoundSides(manifest, layout, echoes, guesses)


def _recognise(free: Sequence[str], names: Collection[str], *, what: str, option: str) -> Columns:
    """Find the one column, or else the one field of a record, that has one of these names, if there is one."""
    columns = named_as(names, free) or [column for column in free if convention(column.rpartition(".")[2], names)]
    if len(columns) > 1:
        raise Question(
            f"The {what} could be in {' or '.join(columns)}",
            f"Choose, as in {option} {columns[0]}.",
            answers=[answer(option, [column], f"it has the {what}s") for column in columns],
        )
    return tuple(columns)


def _with_side_throughout(manifest: TableStack, sideless: TableStack, columns: Columns) -> TableStack:
    """When some files are a side each, let the `sideless` others take their `@side` from their side column."""
    if len(columns) > 1 or (columns and not sideless.inputs):
        raise AuditError("The files name their sides, so --split has no use", "Drop --split, or the side names.")
    if not sideless.inputs:
        return manifest
    if not columns:
        raise Question(
            f"{sideless.name} has no side, while other files do",
            "Name it, as in test=PATH, or pass a membership table with -m.",
            answers=[answer("", [f"train={table.path}" for table in sideless.tables], "its rows are for training")],
        )
    require_throughout(columns[0], "--split", sideless)
    return manifest.with_column(SIDE, Derived(columns[0]), sideless.inputs)


def settle_sides(store: ColumnStore, layout: SideLayout, echoes: Columns, stated: Iterable[str] = ()) -> SideLayout:
    """Give every side the role that its name has, if the side columns among `echoes` agree with the files' names."""
    for column in echoes:
        _refuse_contradicting_sides(store, column, layout)
    names = {*layout.renames.values(), layout.rest or "", *stated}
    for column in layout.placing:
        names.update(side_names(store, column, renames={}))
    return layout._replace(roles={name: role for name in names if (role := role_of(name))})


def with_query_and_gallery_as_test(sides: SideLayout, store: ColumnStore, spec: AuditSpec) -> SideLayout:
    """Beside a train side, the values `query` and `gallery` are parts of test, unless an option names them."""
    if "train" not in sides.roles.values():
        return sides
    names = {name for column in sides.sides for name in side_names(store, column, sides.renames)}
    parts = names.intersection(TEST_PARTS)
    if len(names & {"test", *parts}) < 2 or parts & mentioned_sides(spec):
        return sides
    renames = {**dict.fromkeys(parts, "test"), **sides.renames}
    return sides._replace(renames=renames, roles={**sides.roles, "test": "test"})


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
    values = store.codes(Namespace.of(column)).values[:_VALUES_JUDGED].cast(TEXT).to_pylist()
    return any(role_of(value) or value.lower() in EXCLUDED_SIDES for value in values)


def sides_of_files(manifest: TableStack) -> Answer:
    """State the side of each file that is named for one, which overrules every column."""
    named = [f"{source.constant(SIDE)}={source.path}" for source in manifest.inputs if source.constant(SIDE)]
    return answer("", named, "the files are the sides")


def _refuse_contradicting_sides(store: ColumnStore, column: str, layout: SideLayout) -> None:
    """Refuse a file that is named as one side while its side column says another, or several."""
    manifest = store.manifest
    said = read_sides(Rows(store), column, layout)
    codes = said.with_excluded_last()
    names = [*said.names, EXCLUDED_SIDE]
    for source, lines in manifest.lines_of_inputs():
        side = source.constant(SIDE)
        if side is None or source.stated_side is not None:
            continue
        test_parts = TEST_PARTS if role_of(side) == "test" else ()
        values = [names[code] for code in occurring(codes[lines], len(names))]
        sides = dict.fromkeys("test" if value in test_parts else value for value in values)
        for value in sides:
            # A lone value such as `training` or `0` could be another name for the side.
            could_mean_it = role_of(value) == role_of(side) or (role_of(value) is None and value != EXCLUDED_SIDE)
            if value == side_name(side) or (could_mean_it and len(sides) == 1):
                continue
            answers = [answer("--split", [column], "it has the sides"), sides_of_files(manifest)]
            roles = {role_of(own.constant(SIDE) or "") for own in manifest.inputs}
            raise Question(
                f"{source.path} is named as one side, but its column {column} says otherwise",
                f"Add --split {column} to go by the column, or write SIDE=PATH to go by the files.",
                quoted=f"{side} against {value}",
                answers=reversed(answers) if roles.issuperset(map(role_of, sides)) else answers,
            )
