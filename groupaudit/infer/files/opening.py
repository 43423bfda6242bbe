"""Open what the arguments name: list their files, choose among them, and ask about whatever is only likely."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from groupaudit.build.layout import KeyLayout
from groupaudit.build.stated import key_of_aliases, stated_read_options
from groupaudit.build.tables import PATH, SIDE, TableStack, with_built_ins
from groupaudit.errors import AuditError
from groupaudit.formats.table import ReadOptions, Table
from groupaudit.infer.files.choosing import Choice
from groupaudit.infer.files.families import gather_families, sources_of
from groupaudit.infer.files.listing import Listing
from groupaudit.infer.files.matching import whole_columns
from groupaudit.infer.files.placing import place
from groupaudit.infer.files.sources import Source, Strength
from groupaudit.infer.words import is_conventional, is_side_word
from groupaudit.model.interpretation import Question, answer
from groupaudit.model.ladder import SetAside
from groupaudit.model.names import without_repeats
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.paths import Argument
from groupaudit.wording import listed

_MOST_DOUBTS_NAMED = 4
_SHARD_OF = re.compile(r"(.*?)([0-9]+)-of-([0-9]+)")
_PLAIN_SHARD = re.compile(r"([^=]*(?:part|shard|chunk)[-_.]?)([0-9]+)()(?:\.\w+)+$")


class Reading(Choice):
    """What the files of some arguments are. It raises a Question unless that is sure."""

    def __init__(
        self, arguments: Sequence[Argument], spec: AuditSpec, options: ReadOptions, *, has_sides: bool
    ) -> None:
        """Without `has_sides`, all that is read is one table."""
        listing = Listing(arguments, spec, options)
        if not listing.sources:
            raise AuditError(f"{listed([data for data, _ in arguments])} holds no table, id list or media file")
        if not has_sides:  # No file is then compared with another: all that are alike are parts.
            spec = replace(spec, per=(PATH,))
        super().__init__(gather_families(listing.sources, spec.sides.renames), spec)
        self._columns = place(self, spec.sides)
        whole_columns.cache_clear()
        read = set(sources_of(self.read))
        self.sources = [source for source in listing.sources if source in read]
        """Those that are read."""

        self._ask_about_shards(listing.sources)
        if has_sides:
            self._ask_about_names()
        if self.doubts:
            raise Question(
                "; ".join(without_repeats(self.doubts)[:_MOST_DOUBTS_NAMED]),
                "Name a file's side, as in test=PATH, or leave it out with --set-aside.",
                answers=[tuple(without_repeats(self.likeliest)), *self.alternatives],
            )

        self.set_aside = [SetAside(path, "a note, a script, or named by --set-aside") for path in listing.left_out]
        for family, reason in self.aside.items():
            self.set_aside += [SetAside(path, reason) for path in family.shown_paths]
        self.set_aside.sort()

    def stack(self, options: ReadOptions) -> TableStack:
        """Open the sources that are read."""
        inputs = []
        for source in self.sources:
            from_path = {name: texts[source] for name, texts in self._columns.items() if source in texts}
            inputs += [with_built_ins(table, from_path, source.stated_side) for table in source.tables(options)]
        return TableStack(tuple(inputs))

    def _ask_about_names(self) -> None:
        """Ask about a word such as `base`, and about a file that is named for another side than its folder."""
        for source, side in self._columns[SIDE].items():
            if source.stated_side or side in self._spec.sides.renames:
                continue
            if source.name.is_contradicted:
                self.ask(
                    f"{source.path} is named for two sides: it lies in the folder of another",
                    answer("", [f"{side}={source.path}"], "its folder gives its side"),
                )
            elif source.name.strength < Strength.PART:
                self.ask(
                    "the names of some files only suggest their side",
                    answer("--side", [f"{source.name.role}={side}"], "it is another word for that side"),
                )

    def _ask_about_shards(self, sources: Sequence[Source]) -> None:
        """Find a gap among numbered shards. Spark leaves gaps on purpose, in partitions and under longer names."""
        numbers: dict[tuple[str, str], set[int]] = defaultdict(set)
        for source in sources:
            shard = _SHARD_OF.match(source.path) or _PLAIN_SHARD.match(source.path)
            if shard and not source.is_typed:
                numbers[shard[1], shard[3]].add(int(shard[2]))
        for (start, total), found in numbers.items():
            if len(found) < (int(total) if total else max(found) - min(found) + 1):
                paths = [source.path for source in self.sources if source.path.startswith(start)]
                if paths:
                    self.ask(
                        f"some of the numbered shards {start}* are missing", answer("", paths, "these are all of them")
                    )


def open_members(spec: AuditSpec) -> list[TableStack]:
    """Open a stack for each `--members`."""
    options = read_options(spec, for_members=True)
    return [read_table(data, spec, options).stack(options) for data, _ in spec.member_tables]


def open_aliases(spec: AuditSpec, keys: Sequence[KeyLayout]) -> dict[str, list[Table]]:
    """Open the alias tables, and sort them by the name of their key."""
    options = read_options(spec)._replace(columns=(), always_header=True)
    tables: dict[str, list[Table]] = {}
    for argument in spec.alias_tables:
        try:
            stack = read_table(argument.data, spec, options).stack(options)
        except AuditError as error:  # Who is who is sensitive, so an error never quotes an alias table.
            raise AuditError(error.cause, error.remedy) from None
        for table in stack.tables:
            tables.setdefault(key_of_aliases(argument, table, keys).name, []).append(table)
    return tables


def read_table(data: object, spec: AuditSpec, options: ReadOptions) -> Reading:
    """Read an argument that is one table, perhaps in several files."""
    return Reading([Argument(data)], spec, options, has_sides=False)


def read_options(spec: AuditSpec, *, for_members: bool = False) -> ReadOptions:
    """Give the readers what the options say, and the vocabulary."""
    return stated_read_options(spec, for_members=for_members)._replace(
        is_column=is_conventional, is_side_word=is_side_word
    )
