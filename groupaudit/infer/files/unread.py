"""Judge by its name and its place what cannot be looked into, and media beside a table."""

import os
from collections.abc import Sequence

from groupaudit.formats.readers import TABLE_EXTENSIONS
from groupaudit.infer.files.families import Family, role_or_name
from groupaudit.infer.files.matching import is_note
from groupaudit.infer.files.path_names import NUMBER_IN_A_NAME, Strength, mention_in
from groupaudit.infer.files.sources import Source
from groupaudit.infer.words import CONTENT_WORDS, side_words, words_in
from groupaudit.model.names import Role


def could_hold_rows(family: Family, read: Sequence[Family]) -> bool:
    """Tell whether a family could hold rows that none of those which are read has. The first of those is the lead."""
    is_named = family.has_named_sides or family.first.name.side.strength == Strength.UNION
    if is_note(family, read[0]) and not (is_named and is_damaged_table(family)):
        return False
    if family.is_media and is_named:
        return not _is_supplied(family, read)
    names = {NUMBER_IN_A_NAME.sub("#", os.path.basename(file)) for file in family.first.media}
    roles = {mention_in(name).role for name in names if "#" in name and side_words(name)}
    if not roles <= {role for other in read for role in other.roles}:  # as with test_001.png
        return True
    sources = [source for other in read for source in other.sources]
    could_be_rows = is_named or any(_are_siblings(family.first, source) for source in sources)
    return could_be_rows and not describes_a_side(family, read) and not _are_twins(family, sources)


def is_damaged_table(family: Family) -> bool:
    """Tell whether a table failed for its bytes, so that nothing is known of its columns."""
    error = family.first.error
    is_table = family.format in TABLE_EXTENSIONS
    return error is not None and is_table and (family.format == "parquet" or "--encoding" in error.remedy)


def describes_a_side(family: Family, read: Sequence[Family]) -> bool:
    """Tell whether it is named as the labels, features or pictures of sides that are read."""
    return not CONTENT_WORDS.isdisjoint(family.words - read[0].words) and _is_supplied(family, read)


def _is_supplied(family: Family, read: Sequence[Family]) -> bool:
    """val.csv supplies valid_images/. test.csv does not supply test_unseen/, nor holdout/ if test/ is there too."""
    known = set(CONTENT_WORDS)
    for other in read:
        known.update(other.words, other.roles, (source.name.side.word for source in other.sources))
        known.update(words_in(" ".join(other.sample.values.get(other.column.names[0], [])) if other.column else ""))
    names = [source.name for source in family.sources]
    roles = set(map(role_or_name, known.difference(name.side.word for name in names)))
    known.update(word for name in names if name.side.role == "train" for word in name.qualifiers)
    return all((name.side.word in known or name.side.role in roles) and known >= set(name.qualifiers) for name in names)


def _are_siblings(source: Source, other: Source) -> bool:
    """Tell whether two files are numbered alike, or lie in folders that are, or in partitions."""
    folder, name = os.path.split(source.name.series)
    other_folder, other_name = os.path.split(other.name.series)
    is_other_folder = "#" in folder and os.path.dirname(other.path) != os.path.dirname(source.path)
    is_numbered_alike = name.partition(".")[0] == other_name.partition(".")[0] and not source.media
    return folder == other_folder and ("=" in folder or is_other_folder or is_numbered_alike)


def _are_twins(family: Family, read: Sequence[Source]) -> bool:
    """Tell whether each file is one that is read, in another format: train.h5 of train.csv, or train.zip of train/."""
    places = set(map(_place, read)).union((os.path.dirname(source.path), source.name.side.role) for source in read)
    return not family.format.isdecimal() and places.issuperset(map(_place, family.sources))


def _place(source: Source) -> tuple[str, Role | None]:
    folder, name = os.path.split(source.path)
    return os.path.join(folder, name.partition(".")[0]), source.name.side.role
