"""Turn the options, as written or guessed, into an AuditSpec. Every fault of syntax shows before any data is read."""

import os
import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from groupaudit.errors import AuditError
from groupaudit.model.gap import parse_gap
from groupaudit.model.interpretation import Guess
from groupaudit.model.names import column_name, side_name
from groupaudit.spec.audit import (
    AliasArgument,
    Allowance,
    AuditSpec,
    Claim,
    Derivation,
    Inputs,
    ManifestArgument,
    MembersArgument,
    Policy,
    StatedSides,
    StatedWaiver,
    TimeOrder,
)
from groupaudit.spec.options import OPTIONS, SIDES, Kind, Settings, dashed, objects_in, parse_reports, path_as_text
from groupaudit.spec.paths import data_and_name
from groupaudit.wording import shortened

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


_PATH_AND_COLUMN = re.compile(r"(..+):([^/\\]+)")  # two characters at least, or C:members.csv would match
_DERIVATION = re.compile(r"([^=]+)=([^:]+):(.+)", re.DOTALL)


def as_manifests(data: object) -> object:
    """Turn a dict of tables or paths into a pair for each side. A dict of columns or a list of records is one table."""
    if isinstance(data, list) and data and all(map(_is_record, data)):
        return [data]
    if isinstance(data, dict) and not all(map(_is_column, data.values())):
        return [(str(side), table) for side, table in data.items()]
    return data


def _is_record(value: object) -> bool:
    """Tell a row from a dict of columns: it has a single value in some field."""
    return isinstance(value, dict) and any(map(np.isscalar, value.values()))


def _is_column(value: object) -> bool:
    if isinstance(value, list | tuple | range):
        return True
    is_table = any(hasattr(value, mark) for mark in ("column_names", "collect_schema", "columns"))
    if is_table or isinstance(value, str | os.PathLike | dict):
        return False
    return np.ndim(cast("ArrayLike", value)) == 1


def parse_manifest(argument: object) -> ManifestArgument:
    return ManifestArgument(*data_and_name(argument))


def parse_members(argument: object) -> MembersArgument:
    """Read `PATH:COLUMN`, or in Python a `(table, column)` pair. An argument that exists as a path is a path."""
    match argument:
        case tuple([data, str(column)]):
            return MembersArgument(path_as_text(data), column_name(column))
        case tuple():
            raise AuditError("members takes a table, or a pair of a table and the column to join it on")
        case str() if not os.path.exists(argument) and (parts := _PATH_AND_COLUMN.fullmatch(argument)):
            return MembersArgument(parts[1], column_name(parts[2]))
    return MembersArgument(argument)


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


def are_the_same_manifests(first: tuple[ManifestArgument, ...], second: tuple[ManifestArgument, ...]) -> bool:
    """Tell whether two lists have the same paths, or the very same tables, for the same sides."""

    def identify(argument: ManifestArgument) -> tuple[object, str | None]:
        return argument.data if isinstance(argument.data, str) else id(argument.data), argument.side

    return list(map(identify, first)) == list(map(identify, second))


def parse_keep(keep: object) -> tuple[ManifestArgument, ...]:
    """Read what `split --keep` names."""
    arguments = tuple(map(parse_manifest, objects_in(as_manifests(keep))))
    if not arguments or any(isinstance(data, str) and not data.strip() for data, _ in arguments):
        raise AuditError("--keep is empty", "Name a manifest.")
    return arguments


_NEED_A_TIME = ("time_end", "embargo", "time_within", "purged")


def parse_spec(settings: Settings, positions: Iterable[object] | None = None) -> AuditSpec:
    """Parse all the options. `positions` is what Python callers pass as `splits=`."""
    return AuditSpec(
        inputs=parse_inputs(settings),
        sides=StatedSides(
            columns=_distinct_columns(settings.split),
            fold=_column(settings.fold),
            per=_distinct_columns(settings.per),
            inner=_column(settings.inner),
            renames=_renames(settings.side),
            rest=settings.rest and side_name(settings.rest),
            positions=_positions(positions, settings),
        ),
        claim=Claim(
            apart=settings.key,
            seen=settings.seen,
            content=settings.content,
            files=settings.files,
            time=_time_order(settings),
            allowances=tuple(map(_allowance, settings.allow_overlap)),
            waivers=tuple(_waiver(entry, number) for number, entry in enumerate(settings.waive, start=1)),
            baseline=settings.baseline,
        ),
        policy=Policy._make(getattr(settings, name) for name in Policy._fields),
        reports=parse_reports(settings.report),
        written=settings,
    )


def parse_inputs(settings: Settings) -> Inputs:
    manifests = tuple(map(parse_manifest, settings.manifest))
    members = tuple(map(parse_members, settings.members))
    aliases = tuple(AliasArgument(*data_and_name(argument)) for argument in settings.aliases)
    encodings = _encodings(settings.encoding)
    general_encoding = encodings.pop("", None)
    return Inputs(
        manifests=manifests,
        members=members,
        aliases=aliases,
        id=settings.id,
        labels=_distinct_columns(settings.label),
        count_column=_column(settings.count),
        derivations=tuple(map(parse_derivation, settings.derive)),
        manifest_columns=_headings(settings.columns),
        members_columns=_headings(settings.members_columns),
        encoding=general_encoding,
        file_encodings=encodings,
        set_aside=settings.set_aside,
        typed_paths=tuple(data for data, _ in (*manifests, *members, *aliases) if isinstance(data, str)),
    )


def _encodings(texts: Iterable[str]) -> dict[str, str]:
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


def _column(text: str | None) -> str | None:
    return text and column_name(text)


def _distinct_columns(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(column_name, texts)))


def _headings(text: str | None) -> tuple[str, ...]:
    return tuple(map(str.strip, text.split(","))) if text else ()


def _renames(texts: Iterable[str]) -> dict[str, str]:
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


def _positions(given: Iterable[object] | None, settings: Settings) -> tuple[object, ...]:
    if given is None:
        return ()
    positions = tuple(given) if isinstance(given, Iterable) else ()
    if not positions:
        raise AuditError("splits= yields no positions", "Pass cv.split(X, y, groups), which can be used only once.")
    if any(getattr(settings, name) for name in SIDES):
        raise AuditError(f"splits= gives the sides, so these have no use: {', '.join(SIDES)}")
    return positions


def _time_order(settings: Settings) -> TimeOrder | None:
    if settings.time is None:
        for name in _NEED_A_TIME:
            if getattr(settings, name):
                raise AuditError(f"--{dashed(name)} needs a time for each row", "Add --time COLUMN.")
        return None
    return TimeOrder(
        start=column_name(settings.time),
        end=_column(settings.time_end),
        embargo=parse_gap(settings.embargo) if settings.embargo else None,
        within=settings.time_within,
        purged=settings.purged,
    )


def _allowance(text: str) -> Allowance:
    key, colon, pair = text.rpartition(":")
    sides = [side_name(side) for side in pair.split(",")]
    if len(sides) != 2 or sides[0] == sides[1]:
        raise AuditError("--allow-overlap takes two sides", "For example: train,val or speaker:train,val.", quoted=text)
    return Allowance(key=key if colon else None, sides=(sides[0], sides[1]))


def _waiver(entry: object, number: int) -> StatedWaiver:
    match entry:
        case {"key": key, "identity": identity, "sides": [*names], "reason": str(reason), **others}:
            sides = frozenset(side_name(str(name)) for name in names)
            if type(identity) in (str, int) and len(sides) > 1 and reason.strip() and not others:
                return StatedWaiver(str(key), str(identity), sides, reason.strip())
    raise AuditError(f"Waiver {number} needs exactly these: a key, one identity, two or more sides, and a reason")


def amended(settings: Settings, guesses: Sequence[Guess]) -> Settings:
    """Give the settings as if these options had been typed too. A guess with no option is a manifest."""
    changes: dict[str, Any] = {}
    for option, value, _ in guesses:
        name = option.removeprefix("--").replace("-", "_") or "manifest"
        kind = OPTIONS[name].kind
        if kind is Kind.FLAG:
            changes[name] = True
        elif kind is Kind.TEXT:
            changes[name] = value
        else:
            # A value replaces one that it only says more of, as `test=a.csv` and `a.csv:id` do of `a.csv`.
            restated = (value, value.partition("=")[2], value.rpartition(":")[0])
            earlier = changes.get(name, getattr(settings, name))
            kept = [given for given in earlier if not isinstance(given, str) or given not in restated]
            changes[name] = (*kept, value)
    return replace(settings, **changes, set_by_flags=settings.set_by_flags.union(changes))


def amended_spec(spec: AuditSpec, guesses: Sequence[Guess]) -> AuditSpec:
    """Do the same for parsed settings. The files that guesses name do not count as typed."""
    parsed = parse_spec(amended(spec.written, guesses), spec.sides.positions or None)
    inputs = parsed.inputs._replace(typed_paths=spec.inputs.typed_paths)
    return parsed._replace(inputs=inputs, reports=spec.reports, policy=spec.policy)
