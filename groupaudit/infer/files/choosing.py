"""Decide what each family is to the likeliest one: a copy, a further part, another split, or a question."""

import os
from collections.abc import Sequence
from contextlib import suppress
from itertools import product

from groupaudit.columns.value_shapes import have_digits, have_like_shapes
from groupaudit.errors import AuditError
from groupaudit.formats.readers import TABLE_EXTENSIONS
from groupaudit.infer.files.answers import set_aside, splits_or_parts, stating_sides
from groupaudit.infer.files.families import Family, Part, role_or_name
from groupaudit.infer.files.matching import ALL_ROWS, Match, Rows, are_alike, is_note, match
from groupaudit.infer.files.path_names import stem_of
from groupaudit.infer.files.ranking import ranked
from groupaudit.infer.files.sources import Source
from groupaudit.infer.files.unread import could_hold_rows, describes_a_side
from groupaudit.infer.words import ANNOTATION_WORDS, is_key, words_in
from groupaudit.model.names import ROLES
from groupaudit.model.questions import Answer, Question, answer
from groupaudit.spec.audit import AuditSpec

SEPARATE_DATA = "it is a data set of its own"
"""The evidence for setting aside what has no row in common with the files that are read."""
_COPY = "rows that the sides already have"
_OTHER_FILES = "the other files are the split"


class Choice:
    """The families that are read. Each version is a group of them that is audited apart from the others."""

    def __init__(self, families: Sequence[Family], spec: AuditSpec) -> None:
        self._spec = spec
        self.lead, *others = ranked(families, spec.sides)
        self.versions = [[self.lead]]
        self.aside: dict[Family, str] = {}
        """The families that are not read, each with the reason."""
        self.doubts: list[Question] = []
        for family in others:
            self._judge(family)

    @property
    def read(self) -> list[Family]:
        return [family for version in self.versions for family in version]

    def _judge(self, family: Family) -> None:
        lead = self.lead
        is_a_split = family.is_whole and lead.is_whole and not family.has_own_sides
        is_sideless = not family.roles or (family.is_folds and lead.has_named_sides and not family.is_typed)
        is_stated = all(source.stated_side for source in family.sources)
        if family.is_typed and (is_stated or not family.parts or not lead.roles or not (is_a_split or is_sideless)):
            self._add(family)
        elif not family.parts or (family.is_media and not lead.is_media):
            self._judge_unread(family)
        elif is_sideless:
            self._judge_sideless(family)
        else:
            self._judge_sides(family, is_alike=family.is_typed or are_alike(family, lead))

    def _judge_unread(self, family: Family) -> None:
        self.aside[family] = "examples of the rows" if family.is_media else "not readable as rows"
        if could_hold_rows(family, self.read):
            error = next(filter(None, (source.error for source in family.sources)), None)
            if error and family.is_whole and not self.lead.is_whole:
                raise error
            why = f" ({str(error).rstrip('.')})" if error and family.format in TABLE_EXTENSIONS else ""
            unread = set_aside([family], self.read, "it holds no rows of the split")
            self.doubts.append(Question(f"{family} could hold rows of a side, but went unread{why}", answers=[unread]))

    def _judge_sideless(self, family: Family) -> None:
        """A file that is named for no side is a further one if it has the form of the sides, and other rows."""
        lead = self.lead
        has_their_columns = family.sample.columns == lead.sample.columns and not is_note(family, lead)
        is_alike = are_alike(family, lead) and family.is_list == lead.is_list
        if not lead.roles and (is_alike or (family.format in TABLE_EXTENSIONS and not is_note(family, lead))):
            self._add(family)
            return
        could_be_a_side = is_alike and (
            has_their_columns or (not family.is_list and have_like_shapes(family.ids, lead.ids))
        )
        self.aside[family] = "no side"
        if not could_be_a_side and not family.is_typed:
            return
        is_known = (
            match(Rows(family), map(Rows, self.read)) == ALL_ROWS or match(Rows(lead), [Rows(family)]).share > 1 / 2
        )
        if is_known and not family.is_typed and len({role for other in self.read for role in other.roles}) > 1:
            self.aside[family] = _COPY
            return
        answers = [answer("", map(self._as_a_side, family.sources), "it holds other rows like those of the sides")]
        answers.insert(has_their_columns and not is_known, set_aside([family], self.read, "it is no side"))
        self.doubts.append(Question(f"{family} may be a further side, though no side word says so", answers=answers))

    def _as_a_side(self, source: Source) -> str:
        """Call a further side by the words that only its path has, or train if there is no such side yet."""
        words = [word for word in words_in(stem_of(source.name.template)) if word not in self.lead.words]
        has_train = self.lead.is_folds or any("train" in family.roles for family in self.read)
        return f"{('_'.join(words) or 'other') if has_train else 'train'}={source.path}"

    def _judge_sides(self, family: Family, *, is_alike: bool) -> None:
        is_a_split = family.is_whole and any(other.is_whole for other in self.read)
        if is_alike and self._spec.sides.per:
            self._add(family)
        elif not family.is_typed and any(_is_copy(family, version, is_alike=is_alike) for version in self.versions):
            self.aside[family] = _COPY
        elif not is_alike or (is_a_split and _kind(family) != _kind(self.lead)):
            self._judge_unlike(family)
        elif family.has_own_sides:
            self._add(family)
        elif is_a_split:
            self._judge_whole(family)
        elif _overlap(family, self._nearest(family), on_same_side=True).is_most_rows:
            self._ask_which(family, "may be another version of a side that is read", _OTHER_FILES)
        else:
            self._add(family)

    def _judge_unlike(self, family: Family) -> None:
        """Labels, notes and results stop nothing, unless they list ids like those of the sides, which no side has."""
        found = match(Rows(family), map(Rows, self.read))
        has_further_ids = found.share < 1 and have_like_shapes(family.ids, self.lead.ids) and have_digits(family.ids)
        is_named_so = is_note(family, self.lead) or describes_a_side(family, self.read)
        if is_named_so and (family.is_whole or not has_further_ids):
            self.aside[family] = "labels, notes or results"
        elif family.is_whole and not found.share:
            self._ask_which(family, "may hold another data set", SEPARATE_DATA)
        else:
            self._ask_which(family, "may give other sides than the files that are read", _OTHER_FILES)

    def _judge_whole(self, family: Family) -> None:
        """The same rows under other sides are another split. Other rows are a further part of the same one."""
        for version in self.versions:
            found = _overlap(family, version)
            if found.share <= 1 / 2:
                self._pool(family, version)
                return
            if not found.tells_rows_apart and _overlap(family, version, on_same_side=True).share == found.share:
                version.append(family)  # The same people, on the same sides.
                return
        self.versions.append([family])
        if not found.tells_rows_apart:
            self.doubts.append(splits_or_parts([self.lead, family]))

    def _pool(self, family: Family, version: list[Family]) -> None:
        """Pooling hides no leak, but only a key shows that the files are of one data set."""
        claim = self._spec.claim
        is_beside = os.path.dirname(family.first.name.series) == os.path.dirname(self.lead.first.name.series)
        has_key = (
            claim.names_keys or claim.content or claim.files or (is_beside and any(map(is_key, family.sample.columns)))
        )
        if not (has_key or family.is_typed or family.column):
            cause = "may be a further part of one data set, or another"
            self._ask_which(family, cause, SEPARATE_DATA, stating_sides([*self.read, family]))
        version.append(family)

    def _ask_which(self, family: Family, cause: str, evidence: str, *likelier: Answer) -> None:
        """Offer to leave a family out, or to read it in place of those that have its sides."""
        replaced = [other for other in self.read if other.roles <= family.roles or family.is_whole] or [self.lead]
        copies = [other for other, reason in self.aside.items() if reason == _COPY]
        answers = [set_aside([family], self.read, evidence), set_aside([*replaced, *copies], [family], evidence)]
        self.doubts.append(Question(f"{family} {cause}", answers=[*likelier, *answers]))

    def _nearest(self, family: Family) -> list[Family]:
        """Give the version whose paths are most like this family's."""
        return max(self.versions, key=lambda version: (len(version[0].words & family.words), -len(version[0].words)))

    def _add(self, family: Family) -> None:
        self._nearest(family).append(family)


def _is_copy(family: Family, version: Sequence[Family], *, is_alike: bool) -> bool:
    """Tell whether a family adds no row to any side of a version."""
    if family.is_media and ANNOTATION_WORDS.isdisjoint(family.words):  # Two pictures may have one name.
        return False
    same_sides = [other for other in version if not is_alike or _has_the_sides_of(family, other)]
    found = match(Rows(family), map(Rows, same_sides), on_same_side=True)
    if found.share == 1 and (found.tells_rows_apart or not is_alike or family.format != version[0].format):
        return True
    if family.roles == {"train"} and _was_split(family, version):
        return True
    # With no ids, a file may still have a line for each row, as y_train.csv has beside X_train.csv.
    if is_alike or any(map(family.sample.is_unique, family.sample.id_columns)):
        return False
    return {_length(part) for other in version for part in other.parts}.issuperset(map(_length, family.parts))


def _has_the_sides_of(family: Family, other: Family) -> bool:
    """test.csv has the side of test_small.csv, but neither test_seen.csv nor holdout.csv has."""
    has_further_words = not other.is_whole and not family.words.issuperset(other.first.name.qualifiers)
    return family.is_whole or (set(family.sides.values()) <= set(other.sides.values()) and not has_further_words)


def _was_split(family: Family, version: Sequence[Family]) -> bool:
    """Tell whether a training file holds all of another one, and all of a held-out side too."""
    covered = set()
    for other, role in product(version, ROLES):
        parts = [part for part in other.parts if role_or_name(part.side or "") == role]
        if parts and match(Rows(other, parts), [Rows(family)]) == ALL_ROWS:
            covered.add(role)
    return "train" in covered and len(covered) > 1


def _overlap(family: Family, others: Sequence[Family], *, on_same_side: bool = False) -> Match:
    """Measure from whichever end gives more, since one may be a small part of the other."""
    backwards = match(Rows(others[0]), [Rows(family)], on_same_side=on_same_side)
    return max(backwards, match(Rows(family), map(Rows, others), on_same_side=on_same_side))


def _kind(family: Family) -> tuple[object, ...]:
    """One command can read two splits only if they give their sides in the same way."""
    return family.has_own_sides, family.has_named_sides, family.column and family.column.names


def _length(part: Part) -> tuple[str, int]:
    with suppress(AuditError):
        part.table.load([])
    return role_or_name(part.side or ""), part.table.rows
