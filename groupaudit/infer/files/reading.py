"""Read the arguments of a command: list their files, choose among them, and ask about whatever is only likely."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from groupaudit.build.tables import PATH, SIDE, SPLIT, Constant, InputTable, TableStack
from groupaudit.errors import AuditError
from groupaudit.formats.table import ReadOptions
from groupaudit.infer.files.choosing import Choice, Doubt
from groupaudit.infer.files.families import Family, gather_families
from groupaudit.infer.files.path_names import Strength, mention_in
from groupaudit.infer.files.placing import place
from groupaudit.infer.files.sources import Listing, Source, media_patterns
from groupaudit.model.ladder import SetAside
from groupaudit.model.questions import Question, answer
from groupaudit.spec.audit import AuditSpec, ManifestArgument
from groupaudit.wording import listed

_MOST_DOUBTS_NAMED = 6
_SHARD_OF = re.compile(r"(.*?)([0-9]+)-of-([0-9]+)")
_PLAIN_SHARD = re.compile(r"([^=]*(?:part|shard|chunk)[-_.]?)([0-9]+)()(?:\.\w+)+$")


class Reading(NamedTuple):
    """What the files of some arguments are."""

    choice: Choice
    columns: Mapping[Source, Mapping[str, str]]
    """Each source that is read, with what its argument or its path says of all its rows."""
    set_aside: list[SetAside]

    def stack(self, options: ReadOptions) -> TableStack:
        """Open the sources that are read."""
        inputs = []
        for source, columns in self.columns.items():
            for table in source.tables(options):
                if source.stated_side is not None and table.side is not None and table.split:
                    raise AuditError(f"{table.path} names its own sides", f"Drop the {source.stated_side}= before it.")
                own = {SIDE: source.stated_side or table.side, SPLIT: table.split or None}
                texts = {**columns, **{column: text for column, text in own.items() if text is not None}}
                inputs.append(
                    InputTable(table, {name: Constant(text) for name, text in texts.items()}, source.stated_side)
                )
        return TableStack(tuple(inputs))


def read_arguments(
    arguments: Sequence[ManifestArgument], spec: AuditSpec, options: ReadOptions, *, has_sides: bool
) -> Reading:
    """Raise a Question unless the reading is sure. Without `has_sides`, all that is read is one table."""
    listing = Listing(arguments, spec, options)
    sources = list(listing.sources.values())
    if not sources:
        raise AuditError(f"{listed([data for data, _ in arguments])} holds no table, id list or media file")
    if not has_sides:  # No file is then compared with another: all that are alike are parts.
        spec = spec._replace(sides=spec.sides._replace(per=(PATH,)))
    choice = Choice(gather_families(sources, spec), spec)
    version_of = {
        source: number
        for number, version in enumerate(choice.versions)
        for family in version
        for source in family.sources
    }
    placement = place(choice, spec)
    in_order = sorted(filter(version_of.__contains__, sources), key=version_of.__getitem__)
    columns = {source: placement.columns[source] for source in in_order}
    doubts = [*choice.doubts, *_missing_shards(sources, in_order)]
    if has_sides:
        doubts += [*placement.doubts, *_doubtful_names(choice.read, columns, spec)]
    if doubts:
        raise _question(doubts)

    aside = [SetAside(path, "a note, a script or named by --set-aside") for path in listing.left_out]
    for family, reason in choice.aside.items():
        for source in family.sources:
            aside += [SetAside(path, reason) for path in media_patterns(source.media) or [source.path]]
    return Reading(choice, columns, sorted(aside))


def _doubtful_names(
    families: Sequence[Family], columns: Mapping[Source, Mapping[str, str]], spec: AuditSpec
) -> Iterator[Doubt]:
    """Ask about a word such as `base`, and about a file that is named for another side than its folder."""
    for family in families:
        named = [source for source in family.sources if SIDE in columns[source] and not source.stated_side]
        for source in filter(lambda source: source.name.is_contradicted, named):
            sides = [source.name.side.word, mention_in(os.path.basename(source.path)).word]
            answers = [answer("", [f"{side}={source.path}"], "that is its side") for side in filter(None, sides)]
            yield Doubt(f"{source.path} is named for two sides: it lies in the folder of another", answers)
        weak = {columns[source][SIDE]: source for source in named if source.name.side.strength < Strength.PART}
        for side, source in weak.items():
            if side not in spec.sides.renames:
                renaming = answer("--side", [f"{source.name.side.role}={side}"], "it is another word for that side")
                yield Doubt(f"the name of {source.path} only suggests a side", [renaming])


def _missing_shards(sources: Sequence[Source], read: Sequence[Source]) -> Iterator[Doubt]:
    """Find a gap among numbered shards. Spark leaves gaps on purpose, in partitions and under longer names."""
    numbers: dict[tuple[str, str], set[int]] = defaultdict(set)
    for source in sources:
        shard = _SHARD_OF.match(source.path) or _PLAIN_SHARD.match(source.path)
        if shard and not source.is_typed:
            numbers[shard[1], shard[3]].add(int(shard[2]))
    for (start, total), found in numbers.items():
        named = answer("", [source.path for source in read if source.path.startswith(start)], "these are all of them")
        if named and len(found) < (int(total) if total else max(found) - min(found) + 1):
            yield Doubt(f"some of the numbered shards {start}* are missing", [named])


def _question(doubts: Sequence[Doubt]) -> Question:
    """The first answer takes the likeliest way out of every doubt. Each other one differs in one doubt."""
    answers = [tuple(dict.fromkeys(guess for doubt in doubts for guess in doubt.answers[0]))]
    answers += [other for doubt in doubts for other in doubt.answers[1:]]
    return Question(
        "; ".join(dict.fromkeys(doubt.cause for doubt in doubts[:_MOST_DOUBTS_NAMED])),
        "Name a file's side, as in test=PATH, or leave it out with --set-aside.",
        answers=answers,
    )
