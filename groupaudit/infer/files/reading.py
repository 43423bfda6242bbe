"""Read the arguments of a command: list their files, choose among them, and ask about whatever is only likely."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from groupaudit.build.tables import PATH, SIDE, TableStack, with_built_ins
from groupaudit.errors import AuditError
from groupaudit.formats.table import ReadOptions
from groupaudit.infer.files.choosing import Choice
from groupaudit.infer.files.families import gather_families
from groupaudit.infer.files.listing import Listing
from groupaudit.infer.files.matching import whole_columns
from groupaudit.infer.files.path_names import Strength
from groupaudit.infer.files.placing import Texts, place
from groupaudit.infer.files.sources import Source
from groupaudit.model.ladder import SetAside
from groupaudit.model.questions import Question, answer
from groupaudit.spec.audit import AuditSpec, ManifestArgument
from groupaudit.wording import listed

_MOST_DOUBTS_NAMED = 4
_SHARD_OF = re.compile(r"(.*?)([0-9]+)-of-([0-9]+)")
_PLAIN_SHARD = re.compile(r"([^=]*(?:part|shard|chunk)[-_.]?)([0-9]+)()(?:\.\w+)+$")


class Reading(NamedTuple):
    """What the files of some arguments are."""

    choice: Choice
    sources: list[Source]
    """Those that are read."""
    columns: Mapping[str, Texts]
    set_aside: list[SetAside]

    def stack(self, options: ReadOptions) -> TableStack:
        """Open the sources that are read."""
        inputs = []
        for source in self.sources:
            from_path = {name: texts[source] for name, texts in self.columns.items() if source in texts}
            inputs += [with_built_ins(table, from_path, source.stated_side) for table in source.tables(options)]
        return TableStack(tuple(inputs))


def read_arguments(
    arguments: Sequence[ManifestArgument], spec: AuditSpec, options: ReadOptions, *, has_sides: bool
) -> Reading:
    """Raise a Question unless the reading is sure. Without `has_sides`, all that is read is one table."""
    listing = Listing(arguments, spec, options)
    if not listing.sources:
        raise AuditError(f"{listed([data for data, _ in arguments])} holds no table, id list or media file")
    if not has_sides:  # No file is then compared with another: all that are alike are parts.
        spec = spec._replace(sides=spec.sides._replace(per=(PATH,)))
    choice = Choice(gather_families(listing.sources, spec.sides.renames), spec)
    columns = place(choice, spec)
    whole_columns.cache_clear()
    read = {source for family in choice.read for source in family.sources}
    sources = list(filter(read.__contains__, listing.sources))
    doubts = [*choice.doubts, *_missing_shards(listing.sources, sources)]
    if has_sides:
        doubts += _doubtful_names(columns[SIDE], spec.sides.renames)
    if doubts:
        raise _as_one_question(doubts)

    aside = [SetAside(path, "a note, a script, or named by --set-aside") for path in listing.left_out]
    for family, reason in choice.aside.items():
        aside += [SetAside(path, reason) for path in family.shown_paths]
    return Reading(choice, sources, columns, sorted(aside))


def _doubtful_names(sides: Texts, renamed: Collection[str]) -> Iterator[Question]:
    """Ask about a word such as `base`, and about a file that is named for another side than its folder."""
    for source, side in sides.items():
        mention = source.name.side
        if source.stated_side or side in renamed:
            continue
        if source.name.is_contradicted:
            stated = answer("", [f"{side}={source.path}"], "its folder gives its side")
            yield Question(f"{source.path} is named for two sides: it lies in the folder of another", answers=[stated])
        elif mention.strength < Strength.PART:
            renaming = answer("--side", [f"{mention.role}={side}"], "it is another word for that side")
            yield Question("the names of some files only suggest their side", answers=[renaming])


def _missing_shards(sources: Sequence[Source], read: Sequence[Source]) -> Iterator[Question]:
    """Find a gap among numbered shards. Spark leaves gaps on purpose, in partitions and under longer names."""
    numbers: dict[tuple[str, str], set[int]] = defaultdict(set)
    for source in sources:
        shard = _SHARD_OF.match(source.path) or _PLAIN_SHARD.match(source.path)
        if shard and not source.is_typed:
            numbers[shard[1], shard[3]].add(int(shard[2]))
    for (start, total), found in numbers.items():
        if len(found) < (int(total) if total else max(found) - min(found) + 1):
            paths = [source.path for source in read if source.path.startswith(start)]
            if paths:
                named = answer("", paths, "these are all of them")
                yield Question(f"some of the numbered shards {start}* are missing", answers=[named])


def _as_one_question(doubts: Sequence[Question]) -> Question:
    """The first answer takes the likeliest way out of every doubt. Each other one settles one doubt in another way."""
    likeliest = tuple(dict.fromkeys(guess for doubt in doubts for guess in doubt.answers[0]))
    return Question(
        "; ".join(list(dict.fromkeys(doubt.cause for doubt in doubts))[:_MOST_DOUBTS_NAMED]),
        "Name a file's side, as in test=PATH, or leave it out with --set-aside.",
        answers=[likeliest, *(other for doubt in doubts for other in doubt.answers[1:])],
    )
