"""Decide what each family is to the likeliest one: a copy, a further part, another split, or a question.

What cannot be looked into, and media beside a table, is judged by its name and its place.
"""

import os
from contextlib import suppress

from groupaudit.build.tables import SET
from groupaudit.columns.value_shapes import have_digits, have_like_shapes
from groupaudit.errors import AuditError
from groupaudit.formats.readers import TABLE_EXTENSIONS, stem_of
from groupaudit.infer.files.families import (
    Families,
    Family,
    Part,
    role_or_name,
    roles_of,
    set_aside,
    sources_of,
    stating_sides,
)
from groupaudit.infer.files.matching import ALL_ROWS, are_alike, has_the_form_of, is_note, match, overlap
from groupaudit.infer.files.samples import Sample
from groupaudit.infer.files.side_columns import note_side_columns
from groupaudit.infer.files.sources import NUMBER_IN_A_NAME, Source, Strength, mention_in
from groupaudit.infer.words import (
    ANNOTATION_WORDS,
    CONTENT_WORDS,
    FOLDS,
    NOTE_WORDS,
    SIDES,
    convention,
    has_a_person,
    is_key,
    names_a_person,
    role_of,
    side_words,
    words_in,
)
from groupaudit.model.interpretation import Answer, Guess, answer
from groupaudit.model.names import HELD_OUT, Role, without_repeats
from groupaudit.spec.audit import AuditSpec

SEPARATE_DATA = "it is a data set of its own"
"""The evidence for setting aside what has no row in common with the files that are read."""
_COPY = "rows that the sides already have"


class Choice:
    """The families that are read. Each version is a group of them that is audited apart from the others."""

    def __init__(self, families: Families, spec: AuditSpec) -> None:
        self._spec = spec
        # A lone family whose paths are all alike is not even opened.
        if len(families) > 1 or len({source.name.template for source in families[0].sources}) > 1:
            note_side_columns(families, spec.sides)
        self.lead, *others = sorted(families, key=_merits, reverse=True) if len(families) > 1 else families
        self.versions = [[self.lead]]
        self.aside: dict[Family, str] = {}
        """The families that are not read, each with the reason."""
        self.doubts: list[str] = []
        """The cause of each doubt."""
        self.likeliest: list[Guess] = []
        """The options that take the likeliest way out of every doubt."""
        self.alternatives: list[Answer] = []
        """Each of these settles one doubt in another way."""
        for family in others:
            self._judge(family)

    @property
    def read(self) -> list[Family]:
        return [family for version in self.versions for family in version]

    def ask(self, cause: str, *answers: Answer) -> None:
        """Note a doubt, with the ways to settle it. The likeliest comes first, and an empty one is no way."""
        likeliest, *others = without_repeats(filter(None, answers))
        self.doubts.append(cause)
        self.likeliest += likeliest
        self.alternatives += others

    def ask_if_splits(self, *families: Family) -> None:
        """With nothing to tell rows apart, sets of files that deal out the same people may be splits, or parts."""
        self.ask(
            f"{' and '.join(map(str, families))} may be several splits, or parts of one",
            answer("--per", [SET], "each set of files is a split of its own"),
            stating_sides(families),
        )

    def _judge(self, family: Family) -> None:
        lead = self.lead
        is_a_split = family.is_whole and lead.is_whole and not family.has_own_sides
        is_sideless = not family.roles or (family.is_folds and lead.has_named_sides and not family.is_typed)
        could_be_a_part = not (is_a_split or is_sideless)
        if family.is_typed and (family.is_stated or not family.parts or not lead.roles or could_be_a_part):
            self._add(family)
        elif not family.parts or (family.is_media and not lead.is_media):
            self._judge_unread(family)
        elif is_sideless:
            self._judge_sideless(family)
        else:
            self._judge_sides(family)

    def _judge_unread(self, family: Family) -> None:
        self.aside[family] = "examples of the rows" if family.is_media else "not readable as rows"
        if _could_hold_rows(family, self.read):
            errors = [str(source.error) for source in family.sources if source.error]
            why = f" ({errors[0].rstrip('.')})" if errors else ""
            unread = set_aside([family], self.read, "it holds no rows of the split")
            self.ask(f"{family} could hold rows of a side, but went unread{why}", unread)

    def _judge_sideless(self, family: Family) -> None:
        """A file that is named for no side is a further one if it has the form of the sides, and other rows."""
        lead = self.lead
        self.aside[family] = "no side"
        if not lead.roles:
            is_table = family.format in TABLE_EXTENSIONS and not is_note(family, lead)
            is_twin = family.format != lead.format and match(family, self.read) == ALL_ROWS
            if (is_table or are_alike(family, lead)) and not is_twin:
                del self.aside[family]
                self._add(family)
            return
        if not (family.is_typed or has_the_form_of(family, lead)):
            return
        is_known = _has_no_other_rows(family, self.read)
        if is_known and not family.is_typed and len(roles_of(self.read)) > 1:
            self.aside[family] = _COPY
            return
        answers = [answer("", map(self._as_a_side, family.sources), "it holds other rows like those of the sides")]
        has_all_columns = family.is_list or family.sample.columns == lead.sample.columns
        is_likely = has_all_columns and not (is_known or is_note(family, lead))
        answers.insert(is_likely, set_aside([family], self.read, "it is no side"))
        self.ask(f"{family} may be a further side, though no side word says so", *answers)

    def _as_a_side(self, source: Source) -> str:
        """Call a further side by the words that only its path has, or train if there is no such side yet."""
        words = [word for word in words_in(stem_of(source.name.template)) if word not in self.lead.words]
        has_train = self.lead.is_folds or "train" in roles_of(self.read)
        return f"{('_'.join(words) or 'other') if has_train else 'train'}={source.path}"

    def _judge_sides(self, family: Family) -> None:
        is_alike = family.is_typed or are_alike(family, self.lead)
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
        elif overlap(family, _same_sides(family, self._nearest(family)), on_same_side=True).is_most_rows:
            has_more = match(family, self.read, on_same_side=True).share < 1
            pooled = [family] if has_more else []
            self._ask_which(family, "may be another version of a side that is read", pooled=pooled)
        else:
            self._add(family)

    def _judge_unlike(self, family: Family) -> None:
        """Labels, notes and results stop nothing, unless they list ids like those of the sides, which no side has."""
        found = match(family, self.read)
        has_like_ids = have_like_shapes(family.ids, self.lead.ids) and have_digits(family.ids)
        is_named_so = is_note(family, self.lead) or _describes_a_side(family, self.read)
        if is_named_so and (found.share == 1 or not has_like_ids):
            self.aside[family] = "labels, notes or results"
        elif family.is_whole and not found.share:
            self._ask_which(family, "may hold another data set", evidence=SEPARATE_DATA)
        else:
            pooled = [family] if has_like_ids and not family.is_whole else []
            self._ask_which(family, "may give other sides than the files that are read", pooled=pooled)

    def _judge_whole(self, family: Family) -> None:
        """The same rows under other sides are another split. Other rows are a further part of the same one."""
        for version in self.versions:
            found = overlap(family, version)
            if found.share <= 1 / 2:
                self._pool(family, version)
                return
            if not found.tells_rows_apart and overlap(family, version, on_same_side=True).share == found.share:
                version.append(family)  # The same people, on the same sides.
                return
        self.versions.append([family])
        if not found.tells_rows_apart:
            self.ask_if_splits(self.lead, family)

    def _pool(self, family: Family, version: list[Family]) -> None:
        """Pooling hides no leak, but only a key shows that the files are of one data set."""
        is_beside = family.name.folder == self.lead.name.folder
        has_stated_key = self._spec.names_keys or self._spec.content or self._spec.files
        has_key = has_stated_key or (is_beside and any(map(is_key, family.sample.columns)))
        if not (has_key or family.is_typed or family.side_columns):
            self._ask_which(family, "may be a further part of one data set, or another", pooled=[*self.read, family])
        version.append(family)

    def _ask_which(
        self,
        family: Family,
        cause: str,
        *,
        evidence: str = "the other files are the split",
        pooled: Families = (),
    ) -> None:
        """Offer to read some families as one split, to leave this one out, or to read it in place of others."""
        replaced = [other for other in self.read if other.roles <= family.roles or family.is_whole] or [self.lead]
        copies = [other for other, reason in self.aside.items() if reason == _COPY]
        self.ask(
            f"{family} {cause}",
            stating_sides(pooled),
            set_aside([family], self.read, evidence),
            set_aside([*replaced, *copies], [family], evidence),
        )

    def _nearest(self, family: Family) -> list[Family]:
        """Give the version whose paths are most like this family's."""
        return max(self.versions, key=lambda version: (len(version[0].words & family.words), -len(version[0].words)))

    def _add(self, family: Family) -> None:
        self._nearest(family).append(family)


def _merits(family: Family) -> tuple[int, ...]:
    """Give the key by which the family that says most about the split leads. A line outweighs all below it."""
    columns = family.sample.columns
    keys = [] if family.is_media else list(filter(is_key, columns))
    is_named_as_a_note = family.first.file.startswith("_") or NOTE_WORDS & family.words
    is_masks = family.is_media and ANNOTATION_WORDS & family.words
    return (
        bool(family.parts),  # It can be read.
        bool(family.roles),  # It has sides.
        family.is_typed or not is_named_as_a_note,
        sum(map(family.first.options.mentions, columns)),  # It has the columns that options name.
        has_a_person(keys),
        len(keys),
        bool(keys or family.ids),
        family.is_whole,
        not family.side_columns,  # The names of files are surer than a column.
        not is_masks,
        family.is_media or not family.is_list,  # Tables come before media, and media before bare lists.
        not family.is_media,
        len(family.roles),
        "train" in family.roles,
        -len(stem_of(family.name.series)),
    )


def _is_copy(family: Family, version: Families, *, is_alike: bool) -> bool:
    """Tell whether a family adds no row to any side of a version, and no column that an audit would use."""
    if family.is_media and ANNOTATION_WORDS.isdisjoint(family.words):  # Two pictures may have one name.
        return False
    if is_alike and _adds_a_telling_column(family, version[0]):
        return False
    others = _same_sides(family, version) if is_alike else [other.on_sides(family.roles) for other in version]
    found = match(family, others, on_same_side=True)
    if found.share == 1 and (found.tells_rows_apart or not is_alike or family.format != version[0].format):
        return True
    if family.roles == {"train"} and _was_split(family, version):
        return True
    # With no ids, a file may still have a line for each row, as y_train.csv has beside X_train.csv.
    ids = family.sample.id_columns
    if is_alike or any(names_a_person(column) or is_key(column) or family.sample.is_unique(column) for column in ids):
        return False
    return {_length(part) for other in version for part in other.parts}.issuperset(map(_length, family.parts))


def _adds_a_telling_column(family: Family, lead: Family) -> bool:
    """Tell whether it has a further key, or a further column that divides the rows of one side."""
    added = set(family.sample.columns).difference(lead.sample.columns, family.side_columns)
    values = Sample(family.sample.inputs[:1]).values
    dividing = [column for column in added if convention(column, SIDES + FOLDS) or role_of(column)]
    return any(map(is_key, added)) or any(len(values.get(column, ())) > 1 for column in dividing)


def _same_sides(family: Family, version: Families) -> list[Family]:
    """test.csv has the side of test_small.csv, but neither test_seen.csv nor holdout.csv has."""
    if family.roles <= set(HELD_OUT):
        version = [
            other
            for other in version
            if set(family.sides.values()) <= set(other.sides.values())
            and (other.is_whole or family.words.issuperset(other.name.qualifiers))
        ]
    return [other.on_sides(family.roles) for other in version]


def _has_no_other_rows(family: Family, read: Families) -> bool:
    """Tell whether a file with no side is some of the rows that are read, or the table that they were drawn from."""
    if family.name.strength == Strength.UNION and "test" not in family.name.word:
        return _was_split(family, read)
    sides = (read[0].on_sides([role]) for role in read[0].roles)
    is_a_subset = match(family, read) == ALL_ROWS
    return is_a_subset or all(match(side, [family]).share > 1 / 2 for side in sides)


def _was_split(family: Family, version: Families) -> bool:
    """Tell whether a training file is just some sides put together. A test side that stands beside it never counts."""
    role_of_side = {
        other.on_sides([role]): role
        for other in version
        for role in other.roles
        if role != "test" or not other.words <= family.words
    }
    held = [side for side in role_of_side if match(side, [family]) == ALL_ROWS]
    roles = {role_of_side[side] for side in held}
    return len(roles) > 1 and roles != set(HELD_OUT) and match(family, held) == ALL_ROWS


def _kind(family: Family) -> tuple[object, ...]:
    """One command can read two splits only if they give their sides in the same way."""
    return family.has_own_sides, family.has_named_sides, family.side_columns


def _length(part: Part) -> tuple[str, int]:
    with suppress(AuditError):
        part.table.load([])
    return role_or_name(part.side or ""), part.table.rows


def _could_hold_rows(family: Family, read: Families) -> bool:
    """Tell whether a family could hold rows that none of those which are read has. The first of those is the lead."""
    is_named = family.has_named_sides or family.name.strength == Strength.UNION
    if is_note(family, read[0]) and not (is_named and is_damaged_table(family)):
        return False
    if family.is_media and is_named:
        return not _is_supplied(family, read)
    names = {NUMBER_IN_A_NAME.sub("#", os.path.basename(file)) for file in family.first.media}
    roles = {mention_in(name).role for name in names if "#" in name and side_words(name)}
    if not roles <= roles_of(read):  # as with test_001.png
        return True
    sources = sources_of(read)
    if not (is_named or any(_are_siblings(family.first, source) for source in sources)):
        return False
    # A twin is a file that is read, in another format: train.h5 of train.csv, or train.zip of train/.
    places = set(map(_place, sources)).union((source.folder, source.name.role) for source in sources)
    are_twins = not family.format.isdecimal() and places.issuperset(map(_place, family.sources))
    return not (are_twins or _describes_a_side(family, read))


def is_damaged_table(family: Family) -> bool:
    """Tell whether a table failed for its bytes, so that nothing is known of its columns."""
    error = family.first.error
    is_table = family.format in TABLE_EXTENSIONS
    return error is not None and is_table and (family.format == "parquet" or "--encoding" in error.remedy)


def _describes_a_side(family: Family, read: Families) -> bool:
    """Tell whether it is named as the labels, features or pictures of sides that are read."""
    return not CONTENT_WORDS.isdisjoint(family.words - read[0].words) and _is_supplied(family, read)


def _is_supplied(family: Family, read: Families) -> bool:
    """val.csv supplies valid_images/. test.csv does not supply test_unseen/, nor holdout/ if test/ is there too."""
    known = set(CONTENT_WORDS)
    for other in read:
        known.update(other.words, other.roles, (source.name.word for source in other.sources))
        if other.side_columns:
            known.update(*map(words_in, other.sample.values.get(other.side_columns[0], [])))
    names = [source.name for source in family.sources]
    roles = set(map(role_or_name, known.difference(name.word for name in names)))
    known.update(word for name in names if name.role == "train" for word in name.qualifiers)
    return all((name.word in known or name.role in roles) and known >= set(name.qualifiers) for name in names)


def _are_siblings(source: Source, other: Source) -> bool:
    """Tell whether two files are numbered alike, or lie in folders that are, or in partitions."""
    folder = source.name.folder
    is_other_folder = "#" in folder and other.folder != source.folder
    is_numbered_alike = source.name.file.partition(".")[0] == other.name.file.partition(".")[0] and not source.media
    return folder == other.name.folder and ("=" in folder or is_other_folder or is_numbered_alike)


def _place(source: Source) -> tuple[str, Role | None]:
    return os.path.join(source.folder, source.file.partition(".")[0]), source.name.role
