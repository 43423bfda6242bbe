"""Decide what each family is to the likeliest one: a copy, a further part, another split, or a question."""

import os
from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from groupaudit.build.tables import SET
from groupaudit.errors import AuditError
from groupaudit.formats.extensions import extension
from groupaudit.formats.readers import TABLE_EXTENSIONS
from groupaudit.infer.files.answers import paths_of, set_aside, stating_sides
from groupaudit.infer.files.families import Family, Part, role_or_name
from groupaudit.infer.files.matching import Match, match
from groupaudit.infer.files.path_names import NUMBER_IN_A_NAME, Strength, mention_in, stem_of
from groupaudit.infer.files.side_columns import SideColumn, find_side_column
from groupaudit.infer.files.sources import Source
from groupaudit.infer.files.value_shapes import have_digits, have_like_shapes
from groupaudit.infer.words import (
    ANNOTATION_WORDS,
    CONTENT_WORDS,
    FOLDS,
    NOTE_WORDS,
    PEOPLE,
    SIDES,
    convention,
    is_key,
    side_words,
    words_in,
)
from groupaudit.model.names import ROLES, Role
from groupaudit.model.questions import Answer, answer
from groupaudit.spec.audit import AuditSpec

_MOST_FAMILIES_OPENED = 200
SEPARATE_DATA = "it holds another data set"
"""The evidence for setting aside what shares no row and no form with the files that are read."""


class Doubt(NamedTuple):
    cause: str
    answers: list[Answer]
    """The first leaves the choice as it was made."""


class Choice:
    """The families that are read. Each version is a group of them that is audited apart from the others."""

    def __init__(self, families: Sequence[Family], spec: AuditSpec) -> None:
        self._spec = spec
        self.doubts: list[Doubt] = []
        self.aside: dict[Family, str] = {}
        """The families that are not read, each with the reason."""
        self._unopened = {family for family in families[_MOST_FAMILIES_OPENED:] if not family.has_named_sides}
        self.lead, *others = self._rank(families)
        self.versions = [[self.lead]]
        self._rivals: list[tuple[Family, str, str]] = []
        for family in others:
            self._judge(family)
        self._offer_rivals()

    @property
    def read(self) -> list[Family]:
        return [family for version in self.versions for family in version]

    def _rank(self, families: Sequence[Family]) -> list[Family]:
        """Put first the family that says most. Columns of sides are sought where names give none, or a header hints."""
        if len(families) == 1 and len({source.name.template for source in families[0].sources}) == 1:
            return list(families)  # There is nothing to choose, so nothing is opened.
        sides = self._spec.sides
        by_names = {role_or_name(side) for family in families for side in family.sides.values() if side}
        is_named = len(by_names) > 1 and not sides.columns
        for family in families:
            if is_named and not family.has_named_sides and family.first.is_costly:
                self._unopened.add(family)
            if (is_named and family.has_named_sides) or not self.is_readable(family) or family.has_own_sides:
                continue
            stated = [column for column in (*sides.columns, sides.fold) if column and column in family.sample.columns]
            usual = [column for column in family.sample.columns if convention(column, SIDES + FOLDS)]
            if (stated and not family.fields) or (usual and (family.is_typed or len(families) == 1)):
                family.column = SideColumn((stated or usual)[0], (), is_sure=True)
            elif usual or not is_named:
                family.column = find_side_column(family.sample, family.first.path)
        is_sure = is_named or any(
            family.column.is_sure if family.column else self.is_readable(family) and family.has_own_sides
            for family in families
        )
        for family in families:
            if family.column and is_sure and not family.column.is_sure:
                family.column = None
            elif family.column:
                family.sides = {source: source.stated_side for source in family.sources}
        return sorted(families, key=self._drawbacks) if len(families) > 1 else list(families)

    def is_readable(self, family: Family) -> bool:
        return family not in self._unopened and bool(family.parts)

    def _drawbacks(self, family: Family) -> tuple[object, ...]:
        """Give a sort key, in which an earlier field outweighs all later ones."""
        if not self.is_readable(family):
            return True, not family.is_typed, not NOTE_WORDS.isdisjoint(family.words), not family.has_named_sides
        is_private = os.path.basename(family.first.path).startswith("_")
        columns = family.sample.columns
        keys = [] if family.first.media else list(filter(is_key, columns))
        has_key = bool(keys)
        return (
            False,
            not family.roles,
            not NOTE_WORDS.isdisjoint(family.words) and not family.is_typed,
            is_private,
            family.column is not None and not family.column.is_sure,
            not any(map(family.first.options.mentions, columns)),
            not any(is_key(column, PEOPLE) for column in keys),
            not has_key,
            not (has_key or family.sample.id_columns),
            not family.is_whole,
            family.column is not None,
            not ANNOTATION_WORDS.isdisjoint(family.words) and bool(family.first.media),
            (family.parts[0].table.bare or bool(family.fields)) and not family.first.media,
            bool(family.first.media),
            -len(family.roles),
            "train" not in family.roles,
            has_key and -len(family.fields),
            len(stem_of(family.first.name.series)),
        )

    def _judge(self, family: Family) -> None:
        is_media_of_a_table = bool(family.first.media) and not self.lead.first.media
        if family.is_typed and self._is_read_as_typed(family):
            self._add(family)
        elif not self.is_readable(family) or (is_media_of_a_table and not family.is_typed):
            self._judge_unread(family)
        elif family.roles and not (family.is_folds and self.lead.has_named_sides and not family.is_typed):
            self._judge_sides(family)
        else:
            self._judge_sideless(family)

    def _is_read_as_typed(self, family: Family) -> bool:
        """A named file is compared with the others only if it could be a split of its own, or has no side."""
        is_stated = all(source.stated_side for source in family.sources)
        if is_stated or not self.is_readable(family) or not self.lead.roles:
            return True
        return bool(family.roles) and not (family.is_whole and self.lead.is_whole and not family.has_own_sides)

    def _judge_sides(self, family: Family) -> None:
        is_alike = are_alike(family, self.lead) or family.is_typed
        if self._spec.sides.per and is_alike:
            self._add(family)
        elif not family.is_typed and (reason := self._restates(family, is_alike=is_alike)):
            self.aside[family] = reason
        elif not is_alike or (family.is_whole and self.lead.is_whole and _kind(family) != _kind(self.lead)):
            self._judge_unlike(family)
        elif family.has_own_sides:
            self._add(family)
        elif family.is_whole and any(other.is_whole for other in self.read):
            self._judge_whole(family)
        elif self._overlap(family, self._nearest(family), on_same_side=True).is_most_rows:
            self._doubt(family, "seems to be another version of a side that is read")
        else:
            self._add(family)

    def _restates(self, family: Family, *, is_alike: bool) -> str | None:
        """Say why a family adds no row to any side, if that is so."""
        are_examples = family.first.media and ANNOTATION_WORDS.isdisjoint(family.words)
        is_twin = extension(family.first.path) != extension(self.lead.first.path)
        for version in self.versions:
            same_sides = [other for other in version if not is_alike or self._has_the_sides_of(family, other)]
            found = match(family.parts, same_sides, family=family, on_same_side=True)
            if found.share == 1 and not are_examples and (found.tells_rows_apart or is_twin or not is_alike):
                return "rows that its side already has"
        if family.roles == {"train"} and any(self._was_split(family, version) for version in self.versions):
            return "the rows that were split"
        if (
            not is_alike
            and not any(map(family.sample.is_unique, family.sample.id_columns))
            and self._is_as_long(family)
        ):
            return "a line for each row of a file that is read"
        return None

    def _has_the_sides_of(self, family: Family, other: Family) -> bool:
        """test.csv has the side of test_small.csv, but neither test_seen.csv nor holdout.csv has."""
        if family.is_whole:
            return True
        further_words = set(other.first.name.qualifiers) - family.words
        return set(family.sides.values()) <= set(other.sides.values()) and (other.is_whole or not further_words)

    def _was_split(self, family: Family, version: Sequence[Family]) -> bool:
        """Tell whether a training file holds all of another one, and all of a held-out side too."""
        covered = set()
        for other, role in product(version, ROLES):
            parts = [part for part in other.parts if role_or_name(part.side or "") == role]
            if parts and match(parts, [family], family=other) == Match(share=1, tells_rows_apart=True):
                covered.add(role)
        return "train" in covered and len(covered) > 1

    def _is_as_long(self, family: Family) -> bool:
        """Tell whether each file has as many rows as one of its side, as y_train.csv has beside X_train.csv."""
        lengths = {_length(part) for other in self.read for part in other.parts}
        return lengths.issuperset(map(_length, family.parts))

    def _judge_unlike(self, family: Family) -> None:
        """Notes and results stop nothing, unless they list rows like those of the sides, which no side has."""
        found = match(family.parts, self.read, family=family)
        ids = [
            sample.values[column] for sample in (family.sample, self.lead.sample) for column in sample.id_columns[:1]
        ]
        has_further_ids = found.share < 1 and len(ids) == 2 and have_like_shapes(*ids) and have_digits(ids[0])
        if (self._is_note(family) or self._describes_a_side(family)) and not (has_further_ids and not family.is_whole):
            self.aside[family] = "a note or a result"
        elif family.is_whole and not found.share:
            self._doubt(family, "seems to hold another data set", SEPARATE_DATA)
        else:
            self._doubt(family, "gives sides too, and differs from the files that are read")

    def _judge_whole(self, family: Family) -> None:
        """The same rows under other sides are another split. Other rows are a further part of the same one."""
        is_stated = self._spec.claim.names_keys or self._spec.claim.content or self._spec.claim.files
        for version in self.versions:
            found = self._overlap(family, version)
            if found.share <= 1 / 2:
                is_beside = os.path.dirname(family.first.name.series) == os.path.dirname(self.lead.first.name.series)
                has_key = any(map(is_key, family.sample.columns))
                if not (is_stated or family.is_typed or (is_beside and has_key) or family.column):
                    self._rivals.append((family, "may be a further part of one data set, or another", ""))
                version.append(family)
                return
            if not found.tells_rows_apart and self._overlap(family, version, on_same_side=True).share == found.share:
                version.append(family)
                return
        self.versions.append([family])
        if not found.tells_rows_apart:
            self.doubts.append(same_identities_again([self.lead, family]))

    @staticmethod
    def _overlap(family: Family, others: Sequence[Family], *, on_same_side: bool = False) -> Match:
        """Measure from whichever end gives more, since one may be a small part of the other."""
        backwards = [match(other.parts, [family], family=other, on_same_side=on_same_side) for other in others[:1]]
        return max(match(family.parts, others, family=family, on_same_side=on_same_side), *backwards)

    def _judge_sideless(self, family: Family) -> None:
        """A file that is named for no side is a further one if it has the form of the sides, and other rows."""
        is_alike = are_alike(family, self.lead) and family.parts[0].table.bare == self.lead.parts[0].table.bare
        if not self.lead.roles:
            is_table = extension(family.first.path) in TABLE_EXTENSIONS
            if is_alike or (is_table and not self._is_note(family)):
                self._add(family)
                return
        is_harmless = not is_alike or (self._is_note(family) and family.parts[0].table.bare)
        if is_harmless and not family.is_typed:
            self.aside[family] = "no side"
            return
        contained = match(family.parts, self.read, family=family)
        has_the_sides = match(self.lead.parts, [family], family=self.lead)
        is_known = contained == Match(share=1, tells_rows_apart=True) or (
            has_the_sides.share > 1 / 2 and (has_the_sides.tells_rows_apart or self.lead.is_whole)
        )
        if is_known and not family.is_typed and len(self._roles) > 1:
            self.aside[family] = "rows that the sides have"
            return
        self.aside[family] = "no side"
        sides = answer("", map(self._as_a_side, family.sources), "it holds other rows like those of the sides")
        unread = set_aside([family], self.read, "it is no side")
        cause = f"{paths_of([family])} has no side in its name, and could be one"
        self.doubts.append(Doubt(cause, [unread, sides] if is_known else [sides, unread]))

    def _as_a_side(self, source: Source) -> str:
        """Call a further side by the words that only its path has, or train if there is no such side yet."""
        words = [word for word in words_in(source.name.template) if word not in self.lead.words]
        has_train = "train" in self._roles or self.lead.is_folds
        return f"{'_'.join(words) or 'other' if has_train else 'train'}={source.path}"

    def _judge_unread(self, family: Family) -> None:
        """What was not looked into is harmless if its name or its place shows that it holds no further rows."""
        read = [source for other in self.read for source in other.sources]
        is_named = family.has_named_sides or family.first.name.side.strength == Strength.UNION
        if family.first.media and is_named:
            is_harmless = self._is_note(family) or self._is_supplied(family)
        elif family.first.media and self._has_examples_of_another_side(family):
            is_harmless = False
        else:
            is_note = self._is_note(family) and not (is_named and is_damaged_table(family))
            could_hold_rows = is_named or is_sibling(family.first, read)
            is_harmless = not could_hold_rows or is_note or self._describes_a_side(family) or are_twins(family, read)
        if is_harmless:
            self.aside[family] = "examples of the rows" if family.first.media else "not readable as rows"
            return
        error = next(filter(None, (source.error for source in family.sources)), None)
        if error and family.is_whole and not self.lead.is_whole:
            raise error
        detail = (
            f" ({error.cause}. {error.remedy})" if error and extension(family.first.path) in TABLE_EXTENSIONS else ""
        )
        self.aside[family] = "not read"
        unread = set_aside([family], self.read, "it holds no rows of the split")
        self.doubts.append(Doubt(f"{paths_of([family])} could hold rows of a side, and was not read{detail}", [unread]))

    def _has_examples_of_another_side(self, family: Family) -> bool:
        """Tell whether media such as test_001.png are named for a side that no table gives."""
        names = {NUMBER_IN_A_NAME.sub("#", os.path.basename(file)) for file in family.first.media}
        named = {mention_in(name).role for name in names if "#" in name and side_words(name)}
        return not self._is_note(family) and not named <= self._roles

    @property
    def _roles(self) -> set[str]:
        return {role for family in self.read for role in family.roles}

    def _is_note(self, family: Family) -> bool:
        is_settings = extension(family.first.path) in ("yaml", "yml") and not family.has_named_sides
        return is_settings or not NOTE_WORDS.isdisjoint(family.words - self.lead.words)

    def _describes_a_side(self, family: Family) -> bool:
        """Tell whether it is named as the labels, features or pictures of sides that are read."""
        is_private = os.path.basename(family.first.path).startswith("_") and bool(self.lead.first.media)
        return (is_private or not CONTENT_WORDS.isdisjoint(family.words - self.lead.words)) and self._is_supplied(
            family
        )

    def _is_supplied(self, family: Family) -> bool:
        """val.csv supplies valid_images/. test.csv does not supply test_unseen/, nor holdout/ if test/ is there too."""
        lead_column = self.lead.column.name if self.lead.column else ""
        names = [source.name.template + " " + source.name.side.word for other in self.read for source in other.sources]
        names += [*self._roles, *self.lead.sample.values.get(lead_column, [])]
        known = set(words_in(" ".join(names)))
        training = {
            word for source in family.sources if source.name.side.role == "train" for word in source.name.qualifiers
        }
        own_words = {source.name.side.word for source in family.sources}
        roles = set(map(role_or_name, known - own_words))
        return all(
            (side.word in known or side.role in roles) and set(qualifiers) <= known | training | CONTENT_WORDS
            for side, _, qualifiers, *_ in (source.name for source in family.sources)
        )

    def _nearest(self, family: Family) -> list[Family]:
        """Give the version whose paths are most like this family's."""
        return max(self.versions, key=lambda version: (len(version[0].words & family.words), -len(version[0].words)))

    def _add(self, family: Family) -> None:
        self._nearest(family).append(family)

    def _doubt(self, family: Family, cause: str, evidence: str = "the other files are the split") -> None:
        self.aside[family] = cause
        self._rivals.append((family, cause, evidence))

    def _offer_rivals(self) -> None:
        """Once all is judged, offer to read each rival in place of the lead. One with no evidence was pooled."""
        copies = [family for family, reason in self.aside.items() if reason == "rows that its side already has"]
        pooled = [family for family, _, evidence in self._rivals if not evidence]
        leading = [family for family in self.read if family not in pooled]
        for family, cause, evidence in self._rivals:
            reason = evidence or SEPARATE_DATA
            answers = [set_aside([family] if evidence else pooled, leading, reason)]
            answers.append(
                set_aside([*(leading if family.is_whole else self._same_sides(family)), *copies], [family], reason)
            )
            if not evidence:
                answers.insert(0, stating_sides(self.read))
            self.doubts.append(Doubt(f"{paths_of([family])} {cause}", answers))

    def _same_sides(self, family: Family) -> list[Family]:
        return [other for other in self.read if other.roles <= family.roles] or [self.lead]


def same_identities_again(families: Sequence[Family]) -> Doubt:
    """With nothing to tell rows apart, sets of files that deal out the same people may be splits or parts."""
    separate = answer("--per", [SET], "each set of files is a split of its own")
    cause = f"{paths_of(families)} may be several splits, or parts of one"
    return Doubt(cause, list(filter(None, [separate, stating_sides(families)])))


def is_damaged_table(family: Family) -> bool:
    """Tell whether a table failed for its bytes, so that nothing is known of its columns."""
    error = family.first.error
    ending = extension(family.first.path)
    return error is not None and (ending == "parquet" or (ending in TABLE_EXTENSIONS and "--encoding" in error.remedy))


def _kind(family: Family) -> tuple[object, ...]:
    """One command can read two splits only if they give their sides in the same way."""
    return family.has_own_sides, family.has_named_sides, family.column and family.column.name


def _length(part: Part) -> tuple[str, int]:
    with suppress(AuditError):
        part.table.load([])
    return role_or_name(part.side or ""), part.table.rows


def are_alike(family: Family, lead: Family) -> bool:
    """Tell whether a family could be read as more of the lead's rows."""
    ours = family.sample
    theirs = lead.sample
    if not lead.parts or bool(family.first.media) != bool(lead.first.media) or len(family.fields) != len(lead.fields):
        return False
    needed = {column for column in theirs.columns if lead.first.options.mentions(column) or is_key(column)}
    if not needed <= set(ours.columns):
        return False
    if family.first.media and family.first.name.template.count("/"):
        return NOTE_WORDS.isdisjoint(family.words - lead.words)
    if family.fields or family.parts[0].table.bare or lead.parts[0].table.bare:
        ids = [sample.values[column] for sample in (ours, theirs) for column in sample.id_columns[:1]]
        return len(ids) == 2 and have_like_shapes(*ids)
    if NOTE_WORDS & (family.words - lead.words):
        return set(ours.columns) == set(theirs.columns)
    common = set(ours.columns) & set(theirs.columns)
    has_ids = bool(needed) or common.issuperset(theirs.id_columns[:1])
    return has_ids and 2 * len(common) >= min(len(ours.columns), len(theirs.columns))


def is_sibling(source: Source, read: Sequence[Source]) -> bool:
    """Tell whether a file is numbered like those that are read, or lies in a folder that is, or in a partition."""
    folder, _, name = source.name.series.rpartition("/")
    for other in read:
        other_folder, _, other_name = other.name.series.rpartition("/")
        is_other_folder = "#" in folder and os.path.dirname(other.path) != os.path.dirname(source.path)
        is_numbered_alike = name.partition(".")[0] == other_name.partition(".")[0] and not source.media
        if folder == other_folder and ("=" in folder or is_other_folder or is_numbered_alike):
            return True
    return False


def are_twins(family: Family, read: Sequence[Source]) -> bool:
    """Tell whether each file is one that is read in another format: train.h5, train.csv.bak, or train.zip of train/."""
    places = {_place(source) for source in read} | {
        (os.path.dirname(source.path), source.name.side.role) for source in read
    }
    return not extension(family.first.path).isdecimal() and places.issuperset(map(_place, family.sources))


def _place(source: Source) -> tuple[str, Role | None]:
    folder, name = os.path.split(source.path)
    return os.path.join(folder, name.partition(".")[0]), source.name.side.role
