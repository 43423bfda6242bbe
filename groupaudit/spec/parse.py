"""Turn the options as written into an AuditSpec. Every fault of syntax shows here, before any data is read."""

from collections.abc import Iterable

from groupaudit.errors import AuditError
from groupaudit.model.gap import parse_gap
from groupaudit.model.names import column_name, side_name
from groupaudit.spec.arguments import parse_aliases, parse_derivation, parse_manifest, parse_members
from groupaudit.spec.audit import Allowance, AuditSpec, Claim, Inputs, Policy, StatedSides, StatedWaiver, TimeOrder
from groupaudit.spec.options import SIDES, Settings, dashed, parse_reports

_NEED_A_TIME = ("time_end", "embargo", "time_within", "purged")


def parse_spec(settings: Settings, positions: Iterable[object] | None = None) -> AuditSpec:
    """Parse all the options. `positions` is what Python callers pass as `splits=`."""
    return AuditSpec(
        inputs=parse_inputs(settings),
        sides=_sides(settings, positions),
        claim=_claim(settings),
        policy=Policy._make(getattr(settings, name) for name in Policy._fields),
        reports=parse_reports(settings.report),
        written=settings,
    )


def parse_inputs(settings: Settings) -> Inputs:
    manifests = tuple(map(parse_manifest, settings.manifest))
    members = tuple(map(parse_members, settings.members))
    aliases = tuple(map(parse_aliases, settings.aliases))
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


def _sides(settings: Settings, positions: Iterable[object] | None) -> StatedSides:
    return StatedSides(
        columns=_distinct_columns(settings.split),
        fold=_column(settings.fold),
        per=_distinct_columns(settings.per),
        inner=_column(settings.inner),
        renames=_renames(settings.side),
        rest=settings.rest and side_name(settings.rest),
        positions=_positions(positions, settings),
    )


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
    if hasattr(given, "get_n_splits"):
        raise AuditError("splits= is a cross-validator, not its positions", "Pass splits=cv.split(X, y, groups).")
    positions = tuple(given) if isinstance(given, Iterable) else ()
    if not positions:
        raise AuditError("splits= yields nothing", "Pass cv.split(X, y, groups), which can be used only once.")
    if any(getattr(settings, name) for name in SIDES):
        raise AuditError(f"splits= gives the sides, so these have no use: {', '.join(SIDES)}")
    return positions


def _claim(settings: Settings) -> Claim:
    return Claim(
        apart=settings.key,
        seen=settings.seen,
        content=settings.content,
        files=settings.files,
        time=_time_order(settings),
        allowances=tuple(map(_allowance, settings.allow_overlap)),
        waivers=tuple(_waiver(entry, number) for number, entry in enumerate(settings.waive, start=1)),
        baseline=settings.baseline,
    )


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
