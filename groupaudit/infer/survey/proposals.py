"""Turn a plan into the settings that state it, each with its evidence."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from groupaudit.errors import AuditError
from groupaudit.infer.survey.families import Family, Part
from groupaudit.infer.survey.join_options import columns_guess, join_guesses
from groupaudit.infer.survey.joining import find_join
from groupaudit.infer.survey.path_patterns import abbreviated
from groupaudit.infer.survey.plans import Plan
from groupaudit.infer.survey.sheets import Sheet, shares_ids, stacked
from groupaudit.infer.survey.side_names import role_in
from groupaudit.model.interpretation import Guess
from groupaudit.model.names import ROLES
from groupaudit.spec.options import DEFAULTS, OPTIONS, Kind, Settings

NO_OPTION = ""
"""A guess with no option is an argument of the command."""


class Proposal(NamedTuple):
    """One reading of a folder, which `check` can be told in full."""

    settings: Settings
    guesses: tuple[Guess, ...] = ()
    sheets: tuple[Sheet, ...] = ()
    """The files that it reads."""
    splits: int = 1
    doubt: str | None = None
    is_second_choice: bool = False


def propose(plan: Plan, others: Sequence[Sheet], stated: Settings, stated_table: Sheet | None) -> Proposal | None:
    """State a plan as settings, unless it has only one side. Any of `others` may serve as its membership table."""
    sheets = [part.sheet for part in plan.parts]
    first = plan.families[0]
    manifest = _common_sample([part.sheet for part in first.parts])
    guesses = [*_manifest_guesses(plan.parts), *first.guesses, *plan.guesses]

    join = None
    if not stated.members:
        join = find_join(manifest, [sheet for sheet in others if sheet not in sheets and _may_cover(sheet, first)])
    elif stated.id is None and stated.members_columns is None and stated_table is not None:
        join = find_join(manifest, [stated_table])
    if join is None:
        guesses += _id_guesses(manifest, sheets, stated)
    else:
        sheets.append(join.table)
        guesses += join_guesses(manifest, join)
    if manifest.kind == "fields":
        guesses.append(columns_guess("--columns", manifest if first.guesses else _without_trailing_flags(manifest)))

    has_only_held_out_sides = first.has_side_files and set(first.by_role) <= {"val", "test"}
    if has_only_held_out_sides and join is not None and join.table.rows > first.rows:
        guesses.append(Guess("--rest", "train", "no file lists training rows, and the table has more rows"))
    elif first.has_side_files and len(first.by_role) < 2 and not first.guesses and not stated.rest:
        return None
    guesses += _encoding_guesses(sheets)

    guesses = [guess for guess in guesses if not _is_overruled(guess, stated)]
    return Proposal(
        settings=_with_guesses(stated, guesses),
        guesses=tuple(guesses),
        sheets=tuple(sheets),
        splits=plan.splits,
        doubt=plan.doubt,
        is_second_choice=plan.is_second_choice,
    )


def _id_guesses(manifest: Sheet, sheets: Sequence[Sheet], stated: Settings) -> list[Guess]:
    """Name the row id, where no join does so and `check` would not find it."""
    if not manifest.key:
        return []
    if manifest.kind == "fields" and not stated.members:
        return [Guess("--id", manifest.key, "it differs on every line")]
    if manifest.kind == "table" and any(sheet.kind == "list" for sheet in sheets):
        return [Guess("--id", manifest.key, "the bare lists hold ids like these")]
    return []


def _encoding_guesses(sheets: Sequence[Sheet]) -> list[Guess]:
    guesses = []
    for sheet in sheets:
        if sheet.encoding:
            guesses += [Guess("--encoding", f"{path}={sheet.encoding}", "it is not UTF-8") for path in sheet.paths]
    return guesses


def _without_trailing_flags(sheet: Sheet) -> Sheet:
    """Only the leading fields need names, and a run of 0 and 1 at the end of a line identifies no one."""
    columns = list(sheet.cells)
    while len(columns) > 1 and sheet.values(columns[-1]) <= {"0", "1"}:
        columns.pop()
    return replace(sheet, cells={column: sheet.cells[column] for column in columns})


def _may_cover(table: Sheet, family: Family) -> bool:
    """A table that is named for one side describes all the rows only if it has some of every side."""
    if role_in(os.path.basename(table.path)) is None:
        return True
    return all(shares_ids(side, table) for side in family.by_role.values())


def _common_sample(sheets: Sequence[Sheet]) -> Sheet:
    """Stack the files of a split. A bare list counts as the first field of the others, or as their row id."""
    named = [sheet for sheet in sheets if sheet.kind != "list" and sheet.sampled_rows]
    if not named:
        return stacked(sheets)
    if len({sheet.kind for sheet in named}) > 1:
        raise AuditError(
            f"Of {' and '.join(sheet.path for sheet in named[:3])}, some seem to have a header and some none",
            "Give them all the same header.",
        )
    lead = named[0]
    column = lead.key if lead.kind == "table" else next(iter(lead.cells))
    lists = [sheet for sheet in sheets if sheet.kind == "list" and column]
    sample = stacked([*named, *(replace(sheet, cells={column or "": sheet.cells["id"]}) for sheet in lists)])
    return sample if sample.cells else lead


def _manifest_guesses(parts: Sequence[Part]) -> list[Guess]:
    by_side: dict[str | None, list[Part]] = defaultdict(list)
    for part in sorted(parts, key=_side_order):
        by_side[part.side].append(part)
    guesses = []
    for side, own in by_side.items():
        for path in abbreviated([path for part in own for path in part.sheet.paths]):
            guesses.append(Guess(NO_OPTION, f"{side}={path}" if side else path, own[0].evidence))
    return guesses


def _side_order(part: Part) -> int:
    role = role_in(part.side or "")
    return ROLES.index(role) if role else len(ROLES)


def _setting(guess: Guess) -> str:
    return guess.option.removeprefix("--").replace("-", "_") or "manifest"


def _is_overruled(guess: Guess, stated: Settings) -> bool:
    """What the user stated stands."""
    name = _setting(guess)
    if name in ("manifest", "encoding"):
        return False
    if name == "members":  # it is the table that the user named, if there is one
        return False
    if name == "derive":
        return any(own.partition("=")[0] == guess.value.partition("=")[0] for own in stated.derive)
    if name in ("split", "fold", "side") and (stated.split or stated.fold):
        return True
    return bool(getattr(stated, name) != getattr(DEFAULTS, name))


def _with_guesses(stated: Settings, guesses: Sequence[Guess]) -> Settings:
    changes: dict[str, Any] = {"manifest": ()}
    if any(guess.option == "--members" for guess in guesses):
        changes["members"] = ()
    for guess in guesses:
        name = _setting(guess)
        if OPTIONS[name].kind is Kind.TEXT:
            changes[name] = guess.value
        else:
            changes[name] = (*changes.get(name, getattr(stated, name)), guess.value)
    return replace(stated, **changes)
