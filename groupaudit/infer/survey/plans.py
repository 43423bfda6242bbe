"""Decide how families relate: as copies, as splits of the same rows, as parts of one data set, or not at all."""

import os
import re
from collections.abc import Callable, Sequence
from itertools import combinations
from operator import eq
from typing import NamedTuple

from groupaudit.formats import extension
from groupaudit.infer.identity_names import names_a_person
from groupaudit.infer.survey.families import Family, Part
from groupaudit.infer.survey.listing import MASK_FOLDER
from groupaudit.infer.survey.path_patterns import pattern_of_splits
from groupaudit.infer.survey.sheets import (
    Sheet,
    are_alike,
    can_be_stacked,
    either_restates,
    overlap,
    row_keys,
    stacked,
)
from groupaudit.infer.survey.side_files import SAME_ROWS
from groupaudit.infer.value_shapes import are_digits, are_plain_numbers, is_counter
from groupaudit.infer.vocabulary import KEYS, convention, fold_numbers
from groupaudit.model.interpretation import Guess
from groupaudit.model.names import natural_order

_MOST_PARTS_OFFERED = 4
_FEWEST_IDS = 12
_SHARE_OF_A_SUMMARY = 0.1
_NUMBERED_REPEAT = re.compile(r"(?i)(fold|split|seed|run|cv|rep|repeat|trial|k)[-_= ]?\d+")
_WHOLE = "These files may be separate data sets. This audit takes them as one, and others take each alone."
_PART = "These files may be one part of a larger data set. Another audit takes all the parts as one."

Rivals = list[tuple[Family, Family]]
"""Pairs of families that place the same rows, and so must not be pooled."""


class Plan(NamedTuple):
    """The families that one audit reads."""

    families: Sequence[Family]
    guesses: tuple[Guess, ...] = ()
    """The options that keep their splits apart."""
    splits: int = 1
    """The audit must find at least this many."""
    doubt: str | None = None
    is_second_choice: bool = False
    """True if an earlier plan reads the same files in a likelier way."""

    @property
    def parts(self) -> list[Part]:
        by_sheet = {part.sheet: part for family in self.families for part in family.parts}
        return list(by_sheet.values())


def without_copies(families: Sequence[Family]) -> list[Family]:
    """Of the families that say the same, keep the most telling. Those that list no rows at all go too."""
    most_rows = max((family.rows for family in families), default=0)
    with_ids = [family for family in families if _lists_rows(family, most_rows)]
    kept: list[Family] = []
    for family in sorted(with_ids or families, key=_drawbacks):
        if not any(_is_copy(family, other) for other in kept):
            kept.append(family)
    return kept


def _lists_rows(family: Family, most_rows: int) -> bool:
    """Tell a list of rows from what else is saved for each side: measurements, labels or a table of counts."""
    lead = family.lead
    if _has_known_key(lead):
        return True
    if not lead.id_columns:
        return lead.kind == "table"
    values = lead.values(lead.id_columns[0])
    if family.rows < _SHARE_OF_A_SUMMARY * most_rows and (are_plain_numbers(values) or family.rows < _FEWEST_IDS):
        return False
    return len(values) >= _FEWEST_IDS or 2 * len(values) > lead.sampled_rows


class _Drawbacks(NamedTuple):
    """A sort key that puts the most telling family first. An earlier field outweighs all later ones."""

    has_one_role: bool
    is_media: bool
    needs_guessed_column: bool
    has_no_known_key: bool
    minus_rows: int
    is_masks: bool
    minus_id_columns: int
    path_length: int


def _drawbacks(family: Family) -> _Drawbacks:
    lead = family.lead
    return _Drawbacks(
        has_one_role=len(family.by_role) < 2,
        is_media=lead.kind == "media",
        needs_guessed_column=bool(family.guesses) and not family.has_side_files,
        has_no_known_key=not _has_known_key(lead),
        minus_rows=-family.rows,
        is_masks=lead.kind == "media" and MASK_FOLDER.search(family.template) is not None,
        minus_id_columns=-len(lead.id_columns),
        path_length=len(family.template),
    )


def _has_known_key(sheet: Sheet) -> bool:
    return any(convention(column, KEYS) for column in sheet.cells)


def _is_copy(one: Family, other: Family) -> bool:
    """Tell whether two families say the same. In one format they must agree exactly, or they are two versions."""
    pairs = [(sheet, other.by_role[role]) for role, sheet in one.by_role.items() if role in other.by_role]
    if len(pairs) < min(2, len(one.by_role)):
        return False
    if are_alike(one.lead, other.lead) and one.lead.kind != "media":
        same_rows = len(pairs) == len(one.by_role) and all(eq(*row_keys(*pair)) for pair in pairs)
        if same_rows or any(overlap(ours, theirs) for ours, theirs in pairs):
            return same_rows and one.rows == other.rows
    return all(either_restates(ours, theirs) for ours, theirs in pairs)


def make_plans(families: Sequence[Family]) -> list[Plan]:
    """The families come with the most telling first, and so do the plans."""
    plans = []
    for alike in _connected(families, _can_be_read_together):
        alike.sort(key=lambda family: natural_order(family.template))
        plans += _plans_for_alike(alike)
    return plans


def _can_be_read_together(one: Family, other: Family) -> bool:
    if one.has_side_files != other.has_side_files or one.guesses != other.guesses:
        return False
    return can_be_stacked(one.lead, other.lead) and extension(one.lead.path) == extension(other.lead.path)


def _plans_for_alike(families: Sequence[Family]) -> list[Plan]:
    """Plan for families that one command could read: as one data set, as several, or in both ways if in doubt."""
    if families[0].lead.sides:  # `check` makes a split of each such file
        return [Plan(families, splits=len(families))]
    samples = {family: _own_rows(family, families) for family in families}
    rivals = [pair for pair in combinations(families, 2) if _place_same_rows(*pair, samples)]
    data_sets = _connected(families, lambda one, other: (one, other) in rivals or (other, one) in rivals)
    separate = [plan for data_set in data_sets for plan in _plans_for_rivals(data_set, rivals)]
    if len(data_sets) == 1:
        return separate

    whole = _plans_for_rivals(families, rivals)
    first, *others = (samples[data_set[0]] for data_set in data_sets)
    are_related = any(_share_identities(first, other) for other in others)
    are_of_one_kind = are_related or all(not first.shapes.isdisjoint(other.shapes) for other in others)
    is_whole_likelier = (are_related or bool(families[0].guesses)) and _are_neighbours_or_alike(families)
    if len(whole) > 1 or not are_of_one_kind:
        return separate
    if len(data_sets) > _MOST_PARTS_OFFERED and is_whole_likelier:
        return whole
    whole = [plan._replace(doubt=_WHOLE) for plan in whole]
    separate = [plan._replace(doubt=_PART) for plan in separate]
    if is_whole_likelier:
        return whole + _as_second_choices(separate)
    return separate + _as_second_choices(whole)


def _are_neighbours_or_alike(families: Sequence[Family]) -> bool:
    """Tell whether the families lie in one folder, or all have the same format and columns."""
    folders = {os.path.dirname(family.template) for family in families}
    return len(folders) == 1 or all(are_alike(families[0].lead, family.lead) for family in families)


def _as_second_choices(plans: Sequence[Plan]) -> list[Plan]:
    return [plan._replace(is_second_choice=True) for plan in plans]


def _own_rows(family: Family, families: Sequence[Family]) -> Sheet:
    """Give a sample of the files that no other family has."""
    others = {part.sheet for other in families if other is not family for part in other.parts}
    return stacked([part.sheet for part in family.parts if part.sheet not in others] or [family.lead])


def _place_same_rows(one: Family, other: Family, samples: dict[Family, Sheet]) -> bool:
    if _NUMBERED_REPEAT.sub(r"\1", one.template) == _NUMBERED_REPEAT.sub(r"\1", other.template):
        return one.has_side_files or overlap(samples[one], samples[other]) > 0
    if one.has_side_files and _differ_by_a_number(one, other) and _share_values(samples[one], samples[other]):
        return True
    return max(overlap(samples[one], samples[other]), overlap(samples[other], samples[one])) > SAME_ROWS


def _differ_by_a_number(one: Family, other: Family) -> bool:
    return re.sub(r"\d+", "0", one.template) == re.sub(r"\d+", "0", other.template)


def _share_values(one: Sheet, other: Sheet) -> bool:
    """Tell whether the finest column has mostly the same values in both, however the other cells were changed."""
    for column in one.id_columns[:1]:
        if column in other.cells and not is_counter(one.cells[column]):
            return 2 * len(one.values(column) & other.values(column)) > len(one.values(column))
    return False


def _share_identities(one: Sheet, other: Sheet) -> bool:
    """Tell whether two files name someone in common. Numbers prove nothing: every data set counts people from 1."""
    for column in one.id_columns:
        values = one.values(column)
        is_identity = len(values) >= _FEWEST_IDS or names_a_person(column)
        is_telling = column in other.cells and is_identity and not are_digits(values)
        if is_telling and not values.isdisjoint(other.values(column)):
            return True
    return False


def _plans_for_rivals(families: Sequence[Family], all_rivals: Rivals) -> list[Plan]:
    """Give one plan with a split for each rival, or else, if their paths fit no pattern, a plan for each."""
    rivals = [(one, other) for one, other in all_rivals if one in families and other in families]
    if not rivals:
        return [Plan(families)]
    folds = {family: tuple(fold_numbers(family.template)) for family in families}
    if families[0].has_side_files and all(folds.values()) and all(folds[one] != folds[other] for one, other in rivals):
        return [Plan(families, splits=len(set(folds.values())))]  # `check` reads numbered folds itself
    pattern = pattern_of_splits(families, rivals)
    if pattern is None:
        return [Plan([family]) for family in families]
    evidence = "these files place the same rows again, so each set of them is a split"
    guesses = (Guess("--derive", f"version=@path:{pattern}", evidence), Guess("--per", "version", evidence))
    return [Plan(families, guesses, splits=2)]


def _connected(families: Sequence[Family], are_linked: Callable[[Family, Family], bool]) -> list[list[Family]]:
    """Gather the families that are linked, directly or through others, and keep their order."""
    groups: list[list[Family]] = []
    for family in families:
        linked = [group for group in groups if any(are_linked(other, family) for other in group)]
        if not linked:
            groups.append([family])
            continue
        first, *later = linked
        for group in later:
            first += group
            groups.remove(group)
        first.append(family)
    return groups
