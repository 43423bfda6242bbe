"""What the user asked for, parsed without the data. Names are as `column_name` and `side_name` give them."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count

from groupaudit.errors import AuditError
from groupaudit.model.gap import parse_gap
from groupaudit.model.interpretation import Guess
from groupaudit.model.names import ByName, Strings, side_name
from groupaudit.spec.options import OPTIONS, Settings, items_of, parse_reports
from groupaudit.spec.parse import (
    SideLayout,
    distinct_columns,
    optional_column,
    parse_allowance,
    parse_derivation,
    parse_encodings,
    parse_members,
    parse_place,
    parse_positions,
    parse_renames,
    parse_waiver,
    refuse_times_with_no_column,
)
from groupaudit.spec.paths import named_argument, readings


@dataclass(eq=False, repr=False)
class AuditSpec(Settings):
    """The settings, and the parsed form of each that has one. A command takes this whole, and honours it or refuses.

    Keys and the row id stay as written, since a real column name wins over their syntax.
    """

    positions: tuple[ByName, ...] = ()
    """In Python, the row positions of each split's sides."""
    reports: Sequence[tuple[str, str]] = ()
    """The format and path of each report that `check` writes."""
    typed_paths: Strings = ()
    """The files, folders and patterns as the user wrote them. Those that a guess adds later do not count."""
    output: str | None = None
    force: bool = False
    """The file that a command other than `check` writes, and whether it may replace another."""

    def __post_init__(self) -> None:
        self.manifests = tuple(map(named_argument, self.manifest))
        self.member_tables = tuple(map(parse_members, self.members))
        self.alias_tables = tuple(map(named_argument, self.aliases))
        inputs = self.manifests + self.member_tables + self.alias_tables
        self.typed_paths = self.typed_paths or tuple(data for data, _ in inputs if isinstance(data, str))
        self.file_encodings = parse_encodings(self.encoding)
        """The encodings of single files, by the path as it was written."""
        self.usual_encoding = self.file_encodings.pop("", None)
        self.labels = distinct_columns(self.label)
        self.count_column = optional_column(self.count)
        self.derivations = tuple(map(parse_derivation, self.derive))
        self.sides = SideLayout(
            sides=distinct_columns(self.split),
            fold=optional_column(self.fold),
            per=distinct_columns(self.per),
            inner=optional_column(self.inner),
            renames=parse_renames(self.side),
            rest=self.rest and side_name(self.rest),
        )
        refuse_times_with_no_column(self)
        self.time_columns = distinct_columns(filter(None, [self.time, self.time_end]))
        """The column of start times, then the column of end times if that is another."""
        self.gap = parse_gap(self.embargo)
        self.place_columns, self.buffer_size = parse_place(self)
        self.needs_no_key = bool(self.time or self.place)
        """True if the claim is whole without any key."""
        self.allowances = tuple(map(parse_allowance, self.allow_overlap))
        self.waivers = tuple(map(parse_waiver, self.waive, count(1)))
        self.names_keys = bool(self.key or self.seen)


def parse_spec(settings: Settings, positions: Iterable[object] | None = None) -> AuditSpec:
    """Parse all the options. `positions` is what Python callers pass as `splits=`."""
    reports = parse_reports(settings.report)
    return AuditSpec(**vars(settings), positions=parse_positions(positions, settings), reports=reports)


def amended(spec: AuditSpec, guesses: Sequence[Guess]) -> AuditSpec:
    """Give the spec as if these options had been typed too. A guess with no option is a manifest."""
    changes: ByName = {}
    for option, value, _ in guesses:
        name = option.removeprefix("--").replace("-", "_") or "manifest"
        if OPTIONS[name].kind == "text":
            changes[name] = value
        else:
            # A value replaces one that it only says more of, as `test=a.csv` and `a.csv:id` do of `a.csv`.
            earlier = changes.get(name, getattr(spec, name))
            kept = [given for given in earlier if not isinstance(given, str) or given not in readings(value)]
            changes[name] = (*kept, value)
    return replace(spec, **changes, set_by_flags=spec.set_by_flags.union(changes))


_OPTIONS_THAT_NAME_COLUMNS = (
    *("key", "seen", "content", "files", "id", "label", "count"),
    *("split", "per", "fold", "inner", "time", "time_end", "time_within", "place", "place_within"),
)


def mentioned_spellings(settings: Settings, *further: str) -> set[str]:
    """Collect whatever the options, or some further texts like them, could be naming as a column, as it is spelt."""
    mentions = list(further)
    for name in _OPTIONS_THAT_NAME_COLUMNS:
        mentions += map(str, items_of(getattr(settings, name) or ()))
    mentions += [derivation.partition(":")[0] for derivation in settings.derive]
    return set(chain(*map(names_in, mentions)))


def names_in(text: str) -> list[str]:
    """List whatever one text, such as a key, could be naming as a column."""
    return [name.strip() for name in (text, *re.split("[=,/:+]", text))]


def mentioned_sides(spec: AuditSpec) -> set[str]:
    names = {*spec.sides.renames, *spec.sides.renames.values()}
    names.update(side_name(side) for _, side in spec.manifests if side)
    names.update(*(allowance.sides for allowance in spec.allowances), *(waiver.sides for waiver in spec.waivers))
    return names


def refuse_idle_encodings(spec: AuditSpec, paths: Sequence[str]) -> None:
    """Refuse an `--encoding FILE=NAME` that names none of the files which were found."""
    for file, name in spec.file_encodings.items():
        if os.path.realpath(file) not in map(os.path.realpath, paths):
            raise AuditError(
                f"--encoding {file}={name}: {file} is not among the inputs", "Write the path of a file that is read."
            )
