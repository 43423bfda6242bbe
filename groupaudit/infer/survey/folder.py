"""From a list of files to the audits that they call for."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from groupaudit.errors import AuditError
from groupaudit.infer.survey.families import Family, family_of_one_file
from groupaudit.infer.survey.listing import sort_files
from groupaudit.infer.survey.peeking import is_read_whole, peek
from groupaudit.infer.survey.plans import make_plans, without_copies
from groupaudit.infer.survey.proposals import Proposal, propose
from groupaudit.infer.survey.sheets import Sheet, either_restates
from groupaudit.infer.survey.side_columns import find_side_column
from groupaudit.infer.survey.side_files import (
    NamedFile,
    families_by_name,
    families_of_folds,
    holds_other_rows,
    with_further_sides,
)
from groupaudit.infer.survey.side_names import SideName, shared_folders, side_name_of
from groupaudit.model.ladder import SetAside
from groupaudit.spec.audit import AuditSpec

_MOST_FILES_OPENED = 600
_BYTES_FOR_ALL_SAMPLES = 16 << 20
_SMALLEST_SAMPLE = 1 << 16
_LARGEST_SAMPLE = 1 << 20
_LARGEST_NEIGHBOUR = 32 << 20
"""A larger file that can only be read whole is opened only if its name gives a side, or nothing else does."""


class Survey(NamedTuple):
    proposals: list[Proposal]
    """The likeliest comes first."""
    set_aside: list[SetAside]
    is_all_readable: bool


class _Opened(NamedTuple):
    sheets: list[Sheet]
    failures: dict[str, AuditError]
    unopened: list[str]


def survey(paths: Sequence[str], root: str, spec: AuditSpec) -> Survey:
    """`root` is the start that all the paths share: a folder with its final separator, or nothing."""
    listing = sort_files(paths, root)
    relative = {shards[0]: shards[0].removeprefix(root) for shards in listing.files}
    relative |= {sheet.path: sheet.path.removeprefix(root) for sheet in listing.media}
    shared = shared_folders(relative.values())
    possible_names = {path: side_name_of(own, shared) for path, own in relative.items()}
    names = {path: name for path, name in possible_names.items() if name is not None}

    opened = _open(listing.files, names, spec)
    sheets = [*opened.sheets, *listing.media]
    families = without_copies(_find_families(sheets, names, root))
    tables = [sheet for sheet in opened.sheets if not sheet.sides and not _is_side_file(sheet, families)]
    stated_table = _stated_table(spec)
    possible = [propose(plan, tables, spec.written, stated_table) for plan in make_plans(families)]
    proposals = list(filter(None, possible))
    _refuse_unread_sides(opened, names, families if proposals else [])

    used = {sheet.path for proposal in proposals for sheet in proposal.sheets}
    used.update(map(os.path.normpath, spec.inputs.typed_paths[len(spec.inputs.manifests) :]))
    set_aside = [SetAside(sheet.path, _why_unused(sheet, families)) for sheet in sheets if sheet.path not in used]
    set_aside += [SetAside(path, "not readable as rows") for path in opened.failures]
    set_aside += [SetAside(path, "not opened: too large, or one of too many") for path in opened.unopened]
    return Survey(proposals, set_aside, is_all_readable=not opened.failures)


def _open(files: Sequence[tuple[str, ...]], names: dict[str, SideName], spec: AuditSpec) -> _Opened:
    """Sample the files that are named for a side, and then the others from the top down."""
    opened = _Opened(sheets=[], failures={}, unopened=[])
    most_bytes = min(max(_BYTES_FOR_ALL_SAMPLES // max(len(files), 1), _SMALLEST_SAMPLE), _LARGEST_SAMPLE)
    for position, shards in enumerate(sorted(files, key=lambda shards: shards[0] not in names)):
        path = shards[0]
        is_dispensable = bool(names) and path not in names
        if position >= _MOST_FILES_OPENED or (is_dispensable and _is_costly(path)):
            opened.unopened.append(path)
            continue
        try:
            opened.sheets.append(_peek(shards, spec, most_bytes=most_bytes))
        except AuditError as error:
            opened.failures[path] = error
    return opened


def _stated_table(spec: AuditSpec) -> Sheet | None:
    """Sample the one membership file that the user named, if they did not say how to join it."""
    if len(spec.inputs.members) != 1:
        return None
    (given,) = spec.inputs.members
    if given.column is not None or not isinstance(given.data, str) or not os.path.isfile(given.data):
        return None
    return _peek((given.data,), spec, most_bytes=_LARGEST_SAMPLE)


def _peek(shards: tuple[str, ...], spec: AuditSpec, *, most_bytes: int) -> Sheet:
    encodings = {os.path.realpath(path): name for path, name in spec.inputs.file_encodings.items()}
    encoding = encodings.get(os.path.realpath(shards[0]), spec.inputs.encoding)
    return peek(shards, most_bytes=most_bytes, encoding=encoding)


def _is_costly(path: str) -> bool:
    return is_read_whole(path) and os.path.isfile(path) and os.path.getsize(path) > _LARGEST_NEIGHBOUR


def _find_families(sheets: Sequence[Sheet], names: dict[str, SideName], root: str) -> list[Family]:
    plain = [sheet for sheet in sheets if not sheet.sides]
    unnamed = [sheet for sheet in plain if sheet.path not in names]
    families = families_by_name([NamedFile(sheet, names[sheet.path]) for sheet in plain if sheet.path in names])
    families = [with_further_sides(family, unnamed, root) for family in families]

    sideless = []
    for sheet in plain:
        if _is_side_file(sheet, [family for family in families if len(family.parts) > 1]):
            continue
        column = find_side_column(sheet)
        if column is None:
            sideless.append(sheet)
        else:
            families.append(family_of_one_file(sheet, column))
    families += [family_of_one_file(sheet) for sheet in sheets if sheet.sides]
    if not any(len(family.by_role) > 1 for family in families):
        families += families_of_folds(sideless, root)
    return families


def _is_side_file(sheet: Sheet, families: Sequence[Family]) -> bool:
    return any(part.sheet is sheet and part.side for family in families for part in family.parts)


def _refuse_unread_sides(opened: _Opened, names: dict[str, SideName], families: Sequence[Family]) -> None:
    """Without a file that is named like the sides that were read, any figure would mislead."""
    templates = {family.template for family in families}
    stems = {os.path.splitext(template)[0] for template in templates}
    roles = {role for family in families for role in family.by_role}
    for path in [*opened.failures, *opened.unopened]:
        name = names.get(path)
        if name is None or name.is_weak:
            continue
        is_missing_side = name.role not in roles and (not families or os.path.splitext(name.template)[0] in stems)
        if name.template in templates or is_missing_side:
            too_many = AuditError(f"{path} is one of too many files to look at", "Inspect a folder further down.")
            raise opened.failures.get(path, too_many)


def _why_unused(sheet: Sheet, families: Sequence[Family]) -> str:
    sides = [side for family in families for side in family.by_role.values()]
    samples = list(sheet.sides.values()) or [sheet]
    if any(either_restates(own, side) for own in samples for side in sides):
        return "rows that the sides already have"
    if any(holds_other_rows(sheet, family) for family in families):
        return "other rows like the sides': if they are a side, add NAME=PATH"
    return "no side, and no identity for the listed rows"
