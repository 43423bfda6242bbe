"""Make families of the files whose names give a side or a fold."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from groupaudit.infer.survey.families import Family, Part, family_of_side_files, stem_of, tokens_in
from groupaudit.infer.survey.sheets import Sheet, are_alike, can_be_stacked, overlap
from groupaudit.infer.survey.side_names import SLOT, TRAIN_AND_VAL, SideName, role_in

SAME_ROWS = 0.2
"""Two files with this share of their rows in common place the same rows."""
_ALL_ROWS = 0.999
_NUMBERED_FOLD = re.compile(r"(?i)(fold|split|cv|partition|set)[-_ ]?(\d+)")


class NamedFile(NamedTuple):
    sheet: Sheet
    name: SideName


def families_by_name(files: Sequence[NamedFile]) -> list[Family]:
    """Files that differ only in their side are a family. The others join the family that they most resemble."""
    by_template: dict[str, list[NamedFile]] = defaultdict(list)
    for file in files:
        by_template[file.name.template].append(file)
    families = []
    loose = []
    for template, alike in by_template.items():
        roles = {file.name.role for file in alike}
        if "train" in roles and len(roles) > 1:
            parts = [Part(file.sheet, file.name.side) for file in _without_repeats(alike)]
            families.append(family_of_side_files(template, parts))
        else:
            loose += [file for file in alike if not file.name.is_weak]

    joining: dict[Family, list[NamedFile]] = defaultdict(list)
    unattached = []
    for file in loose:
        nearest = _nearest(file, families)
        for family in nearest:
            joining[family].append(file)
        if not nearest:
            unattached.append(file)
    families = [family.with_parts(_further_parts(joining[family], family.parts)) for family in families]
    return families + [family for alike in _by_kind(unattached) for family in _families_of_loose_files(alike)]


def _without_repeats(files: Sequence[NamedFile]) -> list[NamedFile]:
    """Leave out the union of train and val, and a file whose rows are all in another of the same role."""
    words = {file.name.word for file in files if file.name.role == "train"}
    if len(words) > 1 and any(file.name.role == "val" for file in files):
        files = [file for file in files if file.name.word != TRAIN_AND_VAL]
    kept: list[NamedFile] = []
    for file in sorted(files, key=lambda file: (-file.sheet.rows, -len(file.sheet.cells))):
        if not any(other.name.role == file.name.role and _is_within(file.sheet, other.sheet) for other in kept):
            kept.append(file)
    return [file for file in files if file in kept]


def _is_within(one: Sheet, other: Sheet) -> bool:
    """Files of measurements may be alike by chance, so only ids can show this."""
    return one.key is not None and overlap(one, other) * other.share > _ALL_ROWS


def _nearest(file: NamedFile, families: Sequence[Family]) -> list[Family]:
    """Give the families whose paths have most in common with the file's. A test set may serve several folds."""
    likeness = {family: _likeness(file.name.template, family) for family in families if _could_join(file, family)}
    return [family for family in likeness if likeness[family] == max(likeness.values())]


def _likeness(template: str, family: Family) -> tuple[int, int]:
    """Count the words and numbers in common: first those before the side, and then all."""
    starts = [set(tokens_in(own.partition(SLOT)[0])) for own in (template, family.template)]
    wholes = [set(tokens_in(own)) for own in (template, family.template)]
    return len(set.intersection(*starts)), len(set.intersection(*wholes))


def _could_join(file: NamedFile, family: Family) -> bool:
    lead = family.lead
    if lead.kind != "table" and lead.shapes.isdisjoint(file.sheet.shapes):
        return False
    if lead.kind == "table" and lead.key is not None and lead.key not in file.sheet.cells:
        return False
    folder = os.path.dirname(file.name.template).partition(SLOT)[0]
    family_folder = os.path.dirname(family.template).partition(SLOT)[0]
    is_near = folder == family_folder or _role_is_new(file, family)
    return is_near and (can_be_stacked(file.sheet, lead) or _lists_such_ids(file.sheet, lead))


def _role_is_new(file: NamedFile, family: Family) -> bool:
    return file.name.role not in family.by_role


def _lists_such_ids(sheet: Sheet, lead: Sheet) -> bool:
    return sheet.kind == "list" and lead.kind in ("fields", "table") and not sheet.shapes.isdisjoint(lead.shapes)


def _further_parts(files: Sequence[NamedFile], present: Sequence[Part]) -> list[Part]:
    """Name the sides of further files. One that only restates rows of its own role is left out."""
    new = []
    for file in _without_repeats(files):
        same_role = [part.sheet for part in present if part.side and role_in(part.side) == file.name.role]
        is_union = file.name.word == TRAIN_AND_VAL and same_role
        if not is_union and not any(_is_within(file.sheet, sheet) for sheet in same_role):
            new.append(file)
    taken = {role_in(part.side) for part in present if part.side}
    return [Part(file.sheet, _side_among(file, new, is_taken=file.name.role in taken)) for file in new]


def _side_among(file: NamedFile, files: Sequence[NamedFile], *, is_taken: bool) -> str:
    """Held-out files that differ by a word, such as `test_seen` and `test_unseen`, are separate sides."""
    name = file.name
    rivals = [other for other in files if other.name.role == name.role]
    if name.role == "train" or name.word != name.side or (len(rivals) == 1 and not is_taken):
        return name.side
    common = set.intersection(*(set(_words_by_side(other.name)) for other in rivals)) if len(rivals) > 1 else set()
    return "_".join([name.side, *(word for word in _words_by_side(name) if word not in common)])


def _words_by_side(name: SideName) -> list[str]:
    with_slot = [part for part in name.template.split(os.sep) if SLOT in part]
    return [token for token in tokens_in(stem_of(with_slot[-1])) if not token.isdigit()]


def _by_kind(files: Sequence[NamedFile]) -> list[list[NamedFile]]:
    """Divide files into those that could be read together. A name that recurs in each side's folder is one kind."""
    roles_of_name: dict[str, set[str]] = defaultdict(set)
    for file in files:
        roles_of_name[os.path.basename(file.sheet.path)].add(file.name.role)

    def recurring_name(file: NamedFile) -> str:
        name = os.path.basename(file.sheet.path)
        return name if len(roles_of_name[name]) > 1 else ""

    kinds: list[list[NamedFile]] = []
    for file in files:
        for kind in kinds:
            fits = can_be_stacked(kind[0].sheet, file.sheet) or _are_lines_of_like_ids(kind[0].sheet, file.sheet)
            if fits and recurring_name(kind[0]) == recurring_name(file):
                kind.append(file)
                break
        else:
            kinds.append([file])
    return kinds


def _are_lines_of_like_ids(one: Sheet, other: Sheet) -> bool:
    return _lists_such_ids(one, other) or _lists_such_ids(other, one)


def _families_of_loose_files(files: Sequence[NamedFile]) -> list[Family]:
    """Training files that hold the same rows again make a split each. Otherwise all the files are one split."""
    training = [file for file in files if file.name.role == "train"]
    held_out = _further_parts([file for file in files if file.name.role != "train"], present=())
    if not held_out:
        return []
    groups = [training]
    with_ids = [file.sheet for file in training if file.sheet.key is not None]
    if any(overlap(one, other) > SAME_ROWS for one, other in combinations(with_ids, 2)):
        groups = [[file] for file in training]
    families = []
    for group in groups:
        parts = [Part(file.sheet, file.name.side) for file in group]
        families.append(family_of_side_files((group or files)[0].name.template, [*parts, *held_out]))
    return families


def with_further_sides(family: Family, others: Sequence[Sheet], root: str) -> Family:
    """Add a file such as `lagos_split.txt` beside `train_split.txt`, if it holds other rows of the same kind."""
    before, slot, after = family.template.partition(SLOT)
    if not slot or not tokens_in(stem_of(os.path.basename(family.template))) or os.sep in after:
        return family
    pattern = re.compile(re.escape(root + before) + r"([^\W\d_]+)" + re.escape(after))
    parts = []
    for sheet in others:
        match = pattern.fullmatch(sheet.path)
        if match and holds_other_rows(sheet, family):
            parts.append(Part(sheet, match[1].lower(), "it is named like the other sides, and holds other such rows"))
    return family.with_parts(parts)


def holds_other_rows(sheet: Sheet, family: Family) -> bool:
    lead = family.lead
    if not are_alike(sheet, lead) or sheet.shapes.isdisjoint(lead.shapes):
        return False
    return sum(overlap(sheet, part.sheet) for part in family.parts) < SAME_ROWS and not any(
        overlap(part.sheet, sheet) > 1 - SAME_ROWS for part in family.parts
    )


def families_of_folds(sheets: Sequence[Sheet], root: str) -> list[Family]:
    """Numbered files with no side in their names and few rows in common are the folds of one split."""
    by_template: dict[str, list[Part]] = defaultdict(list)
    for sheet in sheets:
        path = sheet.path.removeprefix(root)
        numbers = list(_NUMBERED_FOLD.finditer(path))
        if numbers:
            last = numbers[-1]
            template = path[: last.start(2)] + SLOT + path[last.end(2) :]
            by_template[template].append(Part(sheet, f"fold{last[2]}", "the files are numbered, and hold other rows"))
    return [
        Family(template, tuple(parts))
        for template, parts in by_template.items()
        if len(parts) > 1 and all(overlap(parts[0].sheet, part.sheet) < SAME_ROWS for part in parts[1:])
    ]
