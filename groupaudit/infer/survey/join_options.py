"""Say a join in the options of `check`."""

from dataclasses import replace

from groupaudit.build.tables import ROW
from groupaudit.infer.survey.joining import End, FoundJoin
from groupaudit.infer.survey.path_patterns import abbreviated
from groupaudit.infer.survey.sheets import WHOLE, Sheet
from groupaudit.model.interpretation import Guess
from groupaudit.wording import percent

_LIST_COLUMN = "id"
"""This is what `check` calls a bare list, unless `--id` gives it another name."""


def columns_guess(option: str, sheet: Sheet) -> Guess:
    return Guess(option, ",".join(sheet.cells), "the lines have these fields, and no header that `check` would see")


def join_guesses(manifest: Sheet, join: FoundJoin) -> list[Guess]:
    if join.right is None:
        evidence = "the sides hold positions, and this table is as long as they need"
        return [*_members(join.table, evidence), Guess("--id", ROW, evidence)]
    table = join.table
    right = join.right
    guesses = []
    if table.kind == "fields":
        names = _own_names(join.left, table, right)
        table = replace(table, cells={names[column]: cells for column, cells in table.cells.items()})
        right = right._replace(column=names[right.column])
        guesses.append(columns_guess("--members-columns", table))

    evidence = f"its {right.column} has {percent(join.coverage)} of the listed ids"
    if table.share < 1:
        evidence = f"its {right.column} has ids that the sides list"
    theirs = right.column
    if right.pattern != WHOLE:
        theirs = f"{right.column}_stem"
        guesses.append(_derivation(theirs, right))
    ours, our_guesses = _manifest_end(manifest, join.left, right, theirs)

    if ours == theirs and (our_guesses or not _is_row_id(manifest, join.left)):
        return [*_members(table, evidence, column=theirs), *guesses, *our_guesses]
    is_plain_list = manifest.kind == "list" and right.pattern == WHOLE
    written = theirs if ours == theirs or is_plain_list else f"{ours}={theirs}"
    return [*_members(table, evidence), *guesses, *our_guesses, Guess("--id", written, "the two are joined on it")]


def _is_row_id(manifest: Sheet, end: End) -> bool:
    return len(manifest.cells) == 1 or manifest.is_unique(end.column)


def _own_names(left: End, table: Sheet, right: End) -> dict[str, str]:
    """Name the table's fields so that only the one to join on can be taken for one of the manifest's."""
    names = {column: column.replace("field", "info") for column in table.cells}
    if left.pattern == right.pattern == WHOLE and names[right.column] != right.column:
        names[right.column] = left.column
    if len(set(names.values())) < len(names):
        names[right.column] = right.column
    return names


def _manifest_end(manifest: Sheet, left: End, right: End, theirs: str) -> tuple[str, list[Guess]]:
    """Give the manifest's column to join on, and the options that make it."""
    if left.pattern == WHOLE and (_is_row_id(manifest, left) or left.column == theirs):
        return left.column, []
    if manifest.kind == "list" and right.column == _LIST_COLUMN:
        renaming = Guess("--id", "name", "the table spells its id differently")
        return theirs, [renaming, _derivation(theirs, left._replace(column="name"))]
    is_free = theirs not in manifest.cells and left.column != right.column
    ours = theirs if is_free else f"{left.column}_part"
    return ours, [_derivation(ours, left)]


def _members(table: Sheet, evidence: str, *, column: str | None = None) -> list[Guess]:
    ending = f":{column}" if column else ""
    return [Guess("--members", path + ending, evidence) for path in abbreviated(table.paths)]


def _derivation(name: str, end: End) -> Guess:
    return Guess("--derive", f"{name}={end.column}:{end.pattern or '(.+)'}", "the other file spells the id like this")
