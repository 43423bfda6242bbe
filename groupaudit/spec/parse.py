"""The syntax of the options, and their parsed forms. Every fault of syntax shows before any data is read."""

import os
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from types import MappingProxyType
from typing import Any, NamedTuple

from groupaudit.errors import AuditError
from groupaudit.model.names import EXCLUDED_SIDES, ByName, Role, Strings, column_name, side_name, without_repeats
from groupaudit.spec.options import SIDES, Settings, dashed
from groupaudit.spec.paths import Argument, as_path
from groupaudit.wording import shortened

_PATH_AND_COLUMN = re.compile(r"(..+):([^/\\]+)")  # two characters at least, or C:members.csv would match
_METRES_IN = {"": 1, "m": 1, "km": 1000, "mi": 1609.344}
_DISTANCE = re.compile(rf"([0-9]*\.?[0-9]+(?:e-?[0-9]{{1,2}})?) ?({'|'.join(_METRES_IN)})")
_DERIVATION = re.compile(r"([^=]+)=([^:]+):(.+)", re.DOTALL)


class Derivation(NamedTuple):
    """A new column, drawn out of another with a regular expression."""

    name: str
    column: str
    pattern: re.Pattern[str]


class SideLayout(NamedTuple):
    """The columns of the manifest that put rows on sides, in folds and in splits.

    A spec has those that the options state, and a Layout also those that were recognised.
    """

    sides: Strings = ()
    fold: str | None = None
    per: Strings = ()
    inner: str | None = None
    renames: Mapping[str, str] = MappingProxyType({})
    """From a value in a side column to the side that it stands for."""
    rest: str | None = None
    roles: Mapping[str, Role] = MappingProxyType({})
    """The role of each side that has one."""
    skips_lone_fold: bool = False
    """If true, a hold-out whose rows all have one fold gets no split of folds."""
    takes_lone_held_out_side: bool = False
    """If true, a split may be just one val or test side. That can be scored, though it cannot be audited."""

    @property
    def placing(self) -> list[str]:
        """The columns whose values are sides or folds."""
        return list(filter(None, [*self.sides, self.fold]))

    @property
    def columns(self) -> list[str]:
        return [column for column in (*self.sides, self.fold, self.inner, *self.per) if column is not None]


class Allowance(NamedTuple):
    key: str | None
    """None allows every key, and rows too."""
    sides: tuple[str, str]


class StatedWaiver(NamedTuple):
    key: str
    identity: str
    sides: frozenset[str]
    reason: str


def parse_members(argument: object) -> Argument:
    """Read `PATH:COLUMN`, or in Python a `(table, column)` pair. An argument that exists as a path is a path."""
    match argument:
        case tuple([data, str(column)]):
            return Argument(as_path(data), column_name(column))
        case tuple():
            raise AuditError("members takes a table, or a pair of a table and the column to join it on")
        case str() if not os.path.exists(argument) and (parts := _PATH_AND_COLUMN.fullmatch(argument)):
            return Argument(as_path(parts[1]), column_name(parts[2]))
    return Argument(as_path(argument))


def parse_derivation(text: str) -> Derivation:
    match = _DERIVATION.fullmatch(text)
    if not match:
        raise AuditError(
            f"--derive {shortened(text)} is not NAME=COLUMN:REGEX", r"For example: --derive 'patient=file:^(p\d+)_'."
        )
    name = column_name(match[1])
    try:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            pattern = re.compile(match[3])
    except (re.error, ValueError, OverflowError, RecursionError) as error:
        raise AuditError(f"--derive {name}: its regular expression is not valid: {error}") from None
    return Derivation(name, column_name(match[2]), pattern)


def are_the_same_manifests(first: Sequence[Argument], second: Sequence[Argument]) -> bool:
    """Tell whether two lists have the same paths, or the very same tables, for the same sides."""
    ours, theirs = (
        [(data if isinstance(data, str) else id(data), side) for data, side in arguments]
        for arguments in (first, second)
    )
    return ours == theirs


_NEED_A_TIME = ("time_end", "embargo", "time_within", "purged")


def parse_encodings(texts: Iterable[str]) -> dict[str, str]:
    """Give each encoding by the path of its file. That for all files has an empty path."""
    encodings: dict[str, str] = {}
    for text in texts:
        path, equals, name = text.rpartition("=")
        if (equals and not (path and name)) or encodings.setdefault(path, name) != name:
            raise AuditError(
                f"--encoding {text} does not give one file one encoding",
                "It takes one value for all files. Give the others as --encoding FILE=NAME.",
            )
    return encodings


def optional_column(text: str | None) -> str | None:
    return text and column_name(text)


def distinct_columns(texts: Iterable[str]) -> Strings:
    return tuple(without_repeats(map(column_name, texts)))


def parse_renames(texts: Iterable[str]) -> dict[str, str]:
    renames: dict[str, str] = {}
    for text in texts:
        name, equals, values = text.partition("=")
        if not equals or not name.strip():
            raise AuditError("--side takes NAME=VALUES", "For example: --side train=1,2,3.", quoted=text)
        side = side_name(name)
        for value in map(side_name, values.split(",")):
            earlier = renames.setdefault(value, side)
            if earlier != side:
                raise AuditError("--side puts one value on two sides", quoted=f"{value!r} on both {earlier} and {name}")
    return renames


_SIDES_BY_COUNT = {2: ("train", "test"), 3: ("train", "val", "test")}


def parse_positions(given: Iterable[object] | None, settings: Settings) -> tuple[ByName, ...]:
    """Give each split of `splits=` as its positions by side. One split may stand alone."""
    if given is None:
        return ()
    positions = tuple(given) if isinstance(given, Iterable) else ()
    if not positions:
        raise AuditError("splits= yields no positions", "Pass cv.split(X, y, groups), which can be used only once.")
    if any(getattr(settings, name) for name in SIDES):
        raise AuditError(f"splits= gives the sides, so these have no use: {', '.join(SIDES)}")
    if isinstance(given, Mapping):
        positions = (given,)
    elif not _is_a_split(positions[0]):
        positions = (positions,)
    return tuple(map(_by_side, positions))


def _is_a_split(item: object) -> bool:
    """Tell a split, which holds sides, from a side, which holds numbers."""
    if isinstance(item, tuple | list):
        return not all(isinstance(first, Real) for first in item[:1])
    return isinstance(item, Mapping)


def _by_side(split: Any) -> ByName:
    if _is_a_split(split) and not isinstance(split, Mapping):
        split = dict(zip(_SIDES_BY_COUNT.get(len(split), ()), split, strict=False))
    sides = {side_name(str(name)): part for name, part in split.items()} if _is_a_split(split) else {}
    if len(sides.keys() - {"", *EXCLUDED_SIDES}) < 2 or len(sides) < len(split):
        raise AuditError(
            "A split in splits= must be (train, test) or (train, val, test) positions, or a dict of two sides or more",
            "Pass splits=(train, test), or for a cross-validator splits=cv.split(X, y, groups).",
        )
    return sides


def refuse_times_with_no_column(settings: Settings) -> None:
    for name in _NEED_A_TIME:
        if getattr(settings, name) and not settings.time:
            raise AuditError(f"--{dashed(name)} needs a time for each row", "Add --time COLUMN.")


def parse_place(settings: Settings) -> tuple[Strings, tuple[float, bool]]:
    """Give the columns of `--place`; and the buffer, with whether it is in metres on the globe."""
    if not (settings.place or settings.buffer or settings.place_within):
        return (), (0, False)
    columns = distinct_columns((settings.place or "").split(","))
    distance = _DISTANCE.fullmatch((settings.buffer or "").strip().lower())
    is_pair = len(columns) == 2
    has_longitude_first = is_pair and re.search("lon|lng", columns[0]) and "lat" in columns[1]
    if not is_pair or not distance or (distance[2] and has_longitude_first):
        raise AuditError(
            "A claim on places needs two columns, with the latitude first, and a distance in m, km or mi",
            "For example: --place lat,lon --buffer 5km. On a plane: --place x,y --buffer 50.",
        )
    number, unit = distance.groups()
    return columns, (float(number) * _METRES_IN[unit], bool(unit))


def parse_allowance(text: str) -> Allowance:
    key, colon, pair = text.rpartition(":")
    sides = [side_name(side) for side in pair.split(",")]
    if len(sides) != 2 or sides[0] == sides[1]:
        raise AuditError("--allow-overlap takes two sides", "For example: train,val or speaker:train,val.", quoted=text)
    return Allowance(key=key if colon else None, sides=(sides[0], sides[1]))


def parse_waiver(entry: object, number: int) -> StatedWaiver:
    match entry:
        case {"key": key, "identity": identity, "sides": [*names], "reason": str(reason), **others}:
            sides = frozenset(side_name(str(name)) for name in names)
            if type(identity) in (str, int) and len(sides) > 1 and reason.strip() and not others:
                return StatedWaiver(str(key), str(identity), sides, reason.strip())
    raise AuditError(f"Waiver {number} needs exactly these: a key, one identity, two or more sides, and a reason")
