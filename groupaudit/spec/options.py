"""Every option: its entry in Settings, for the command line and the config file, and its type as a Python keyword.

The keywords are typed so that an editor completes them, and a type checker rejects a wrong one.
"""

# ruff: noqa: RUF009  # Each call in Settings makes a dataclass field.

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import timedelta
from functools import partial
from numbers import Real
from typing import Any, Literal, NamedTuple, TypeAlias, TypedDict

from groupaudit.errors import AuditError
from groupaudit.model.names import Strings
from groupaudit.wording import did_you_mean

Path: TypeAlias = str | os.PathLike[str]
Texts: TypeAlias = str | Sequence[str]
Data: TypeAlias = object
"""A path, a pandas or Polars DataFrame, an Arrow table or a dict of columns; or a list of those, or a dict by side."""


class WaiverFields(TypedDict):
    key: str
    identity: str | int
    sides: Sequence[str]
    reason: str


class CommonOptions(TypedDict, total=False):
    """The options that every function takes."""

    members: Data
    id: str | None
    label: Texts | None
    derive: Texts | None
    columns: Texts | None
    members_columns: Texts | None
    encoding: Texts | None
    set_aside: Texts | None
    count: str | None

    key: Texts | None
    content: Texts | None
    files: Texts | None
    near: bool | None
    place: Texts | None
    buffer: str | float | None
    place_within: str | None
    seen: Texts | None
    time: str | None
    time_end: str | None
    embargo: str | float | timedelta | None
    time_within: str | None
    purged: bool | None
    allow_overlap: Texts | None
    waive: Sequence[WaiverFields | Mapping[str, object]] | None
    baseline: Path | None

    aliases: Data
    missing: Literal["fail", "exclude", "block"] | None
    na: Texts | None
    exact: bool | None

    config: Path | Literal[False] | None
    no_config: bool | None
    audit: str | None
    redact: bool | None


class SideOptions(CommonOptions, total=False):
    """The options of a function that reads a split."""

    split: Texts | None
    fold: str | None
    per: Texts | None
    inner: str | None
    side: Texts | None
    rest: str | None


class SplitOptions(CommonOptions, total=False):
    """The options of `split`, which audits what it draws."""

    strict: bool | None
    ignore: Texts | None


class RepairOptions(SideOptions, SplitOptions, total=False):
    """The options of `repair`, which reads a split and audits what it makes of it."""


class CheckOptions(RepairOptions, total=False):
    """The options of `check`."""

    lock: Path | None
    report: Texts | None


FORMATS = ("text", "json", "markdown", "junit", "github", "html")
"""The formats of the report. Each is the name of a module in `groupaudit.output.reports` that has `render`."""
REPORT_FORMATS = (*FORMATS, "csv")
"""The formats of `--report`. The last lists every offending row, and is for a file alone."""
STRATEGIES = ("drop-train", "drop-test", "move")
MISSING_POLICIES = ("fail", "exclude", "block")
NAME_LISTS = ("columns", "members_columns", "place")
"""These options take one text, with commas, or else a list of names."""


_URL = re.compile(r"([a-z][a-z0-9+]+)://.*", re.IGNORECASE | re.DOTALL)
_READABLE_URL = re.compile(r"(s3://[\w.-]+|file://)(/[^?]*)?")
_PATH_OPTIONS = ("lock", "baseline", "config", "report")


Kind = Literal["flag", "text", "texts", "objects"]
"""What an option takes: nothing; text once; text any number of times; or any number of paths, tables or records."""


class Option(NamedTuple):
    kind: Kind
    help: str
    """An option with no help is not a flag of the command line."""
    metavar: str
    short: str
    choices: Strings


def _declare(
    kind: Kind, default: object, metavar: str = "", help: str = "", *, short: str = "", choices: Strings = ()
) -> Any:
    """Make the field of Settings that holds an option."""
    return field(default=default, metadata={"option": Option(kind, help, metavar, short, choices)})


_flag = partial(_declare, "flag", False, "")
_text = partial(_declare, "text", None)
_texts = partial(_declare, "texts", ())
_objects = partial(_declare, "objects", ())


@dataclass(eq=False, repr=False)
class Settings:
    """The options in force, as they were written. An AuditSpec adds their parsed forms."""

    manifest: tuple[object, ...] = _objects()
    members: tuple[object, ...] = _objects(
        "PATH[:COLUMN]", "A membership table, joined on the row id or COLUMN.", short="-m"
    )
    id: str | None = _text("COLUMN", "The row id: A=B if the tables name it differently, A/B for two columns.")
    key: Strings = _texts("KEY", "Must stay on one side: speaker, site/patient, protein=a,b or edge=a+b.", short="-k")
    content: Strings = _texts("COLUMN", "A cell's content must stay on one side; also A/B, NAME=A,B or @all.")
    files: Strings = _texts("COLUMN[:FOLDER]", "The bytes of the file that a cell names must stay on one side.")
    near: bool = _flag("Also find contained or edited text, and resized or mirrored pictures.")
    place: str | None = _text("LAT,LON", "Rows on different sides must be over --buffer apart.")
    buffer: str | None = _text("DISTANCE", "As in 5km or 200m; a plain number for coordinates on a plane.")
    place_within: str | None = _text("KEY", "Compare only the places of one identity, such as one scene.")
    label: Strings = _texts("COLUMN", "Counted per side, and balanced by split.")
    derive: Strings = _texts("NAME=COLUMN:REGEX", "A new column: the groups of the first match.")
    columns: str | None = _text("A,B", "Name the leading columns of a manifest with no header.")
    members_columns: str | None = _text("A,B", "The same for a membership table.")
    encoding: Strings = _texts("[FILE=]NAME", "The encoding of one text file, or of all, if not UTF-8.")
    set_aside: Strings = _texts("GLOB", "These files or folders hold no rows of the split.")
    count: str | None = _text("COLUMN", "Each line stands for this many rows.")

    split: Strings = _texts("COLUMN", "Holds the side; one split for each column.")
    fold: str | None = _text("COLUMN", "Holds the fold: one split whose sides are the folds.")
    per: Strings = _texts("COLUMN", "A separate split for each value (repeat, outer fold).")
    inner: str | None = _text("COLUMN", "The inner fold of nested cross-validation.")
    side: Strings = _texts("NAME=VALUES", "These values are that side: train=1,2,3 or excluded= (blank).")
    rest: str | None = _text("SIDE", "The side of membership rows that no manifest lists.")

    aliases: tuple[object, ...] = _objects("[KEY=]PATH", "A two-column table of values that are one identity.")
    missing: str = _declare(
        "text", default="fail", help="What a missing identity means.  [default: fail]", choices=MISSING_POLICIES
    )
    na: Strings = _texts("TEXT", "One more spelling of missing; '' drops the built-in ones.")
    exact: bool = _flag("Take values as they are spelt: S007 is not s7, and a;b is one id.")

    allow_overlap: Strings = _texts("[KEY:]SIDE,SIDE", "These two sides may share identities.")
    seen: Strings = _texts("KEY", "The opposite claim: every val or test identity is in train.")
    time: str | None = _text("COLUMN", "Train must come before val, and val before test.")
    time_end: str | None = _text("COLUMN", "When each row ends.")
    embargo: str | None = _text("GAP", "The gap to keep between sides: a number, or 7d, 30min.")
    time_within: str | None = _text("KEY", "Judge the order for each identity on its own.")
    purged: bool = _flag("Sides need only keep the embargo between them, in any order.")
    waive: tuple[object, ...] = _objects()
    baseline: str | None = _text("PATH", "Waive the overlaps that this csv report lists, as long as they do not grow.")

    lock: str | None = _text("PATH", "The inputs must match this lock file.")
    strict: bool = _flag("Warnings fail too.")
    ignore: Strings = _texts("RULE", "This warning is expected.")
    redact: bool = _flag("Print no id or identity.")
    config: str | None = _text("PATH", "Use this config file instead of the nearest one.")
    no_config: bool = _flag("Use no config file.")
    audit: str | None = _text("NAME", "Use this [[audit]] table of the config file.")
    format: str = _declare(
        "text", default="text", help="The report on stdout.  [default: text]", short="-f", choices=FORMATS
    )
    report: Strings = _texts("FORMAT=PATH", "Also write the report to a file; csv=PATH lists every offending row.")

    config_in_force: str | None = None
    """The config file that was read, whether it was named or found."""
    configured: Mapping[str, object] = field(default_factory=dict)
    """What that file sets, including what flags then replaced."""
    audit_names: Strings = ()
    """The names of all its [[audit]] tables."""
    set_by_audit: frozenset[str] = frozenset()
    """The options whose values come from the table of `audit`."""
    set_by_flags: frozenset[str] = frozenset()
    """The options whose values come from flags or keywords."""


OPTIONS: dict[str, Option] = {
    setting.name: setting.metadata["option"] for setting in fields(Settings) if setting.metadata
}
DEFAULTS = Settings()

INPUT = ("members", "id", "label", "derive", "columns", "members_columns", "encoding", "set_aside", "count")
SIDES = ("split", "fold", "per", "inner", "side", "rest")
CLAIM = (
    "key",
    "content",
    "files",
    "near",
    "place",
    "buffer",
    "place_within",
    "seen",
    "time",
    "time_end",
    "embargo",
    "time_within",
    "purged",
    "allow_overlap",
    "waive",
    "baseline",
)
IDENTITY = ("aliases", "missing", "na", "exact")
VERDICT = ("strict", "ignore")
CONFIG = ("config", "no_config", "audit")

AUDIT_SETTINGS = ("manifest", *INPUT, *SIDES, *CLAIM, *IDENTITY)
"""What says which data one audit reads, and what it claims of them."""
_KEYWORDS = {
    "check": CheckOptions,
    "inspect": SideOptions,
    "blocks": CommonOptions,
    "split": SplitOptions,
    "repair": RepairOptions,
    "score": SideOptions,
    "lock": SideOptions,
}
ACCEPTED = {command: tuple(keywords.__annotations__) for command, keywords in _KEYWORDS.items()}
"""The options that each command takes as flags or keywords. Every command reads the whole config file."""


def dashed(name: str) -> str:
    """Spell an option's name as the command line and the config file do."""
    return name.replace("_", "-")


def parse_reports(specs: Sequence[str]) -> list[tuple[str, str]]:
    """Turn each `FORMAT=PATH` into a format and a path."""
    reports = []
    for text in specs:
        format, _, path = text.partition("=")
        if format not in REPORT_FORMATS or not path:
            raise AuditError("--report takes FORMAT=PATH", f"FORMAT is one of {', '.join(REPORT_FORMATS)}.")
        reports.append((format, path))
    if len({os.path.realpath(path) for _, path in reports}) < len(reports):
        raise AuditError("Two reports have one path", "Give each --report its own.")
    return reports


def coerce(name: str, value: object, where: str) -> object:
    """Check one option's value, and give it as Settings holds it. `where` names its origin in errors."""
    if name not in OPTIONS:
        hint = did_you_mean(dashed(name), map(dashed, OPTIONS))
        raise AuditError(f"{where}: unknown setting {dashed(name)!r}", hint.strip())
    option = OPTIONS[name]

    def as_text(item: object) -> str:
        if isinstance(item, timedelta):
            return f"{item.total_seconds():.6f}s"
        if isinstance(item, bool) or not isinstance(item, str | Real | os.PathLike):
            raise AuditError(f"{where}: {name} takes text, not a {type(item).__name__}")
        text = str(item)
        if name != "na" and not text.strip():  # an unset shell variable must not switch a check off
            raise AuditError(f"{where}: {dashed(name)} is empty")
        # Under an ASCII locale, other characters arrive as raw bytes.
        return text if name in _PATH_OPTIONS else text.encode(errors="surrogateescape").decode(errors="replace")

    if option.kind == "flag":
        if not isinstance(value, bool):
            raise AuditError(f"{where}: {name} must be true or false")
        return value
    if option.kind == "objects":
        for item in objects_in(value):
            for text in item if isinstance(item, tuple) else [item]:
                _refuse_other_urls(text)
        return objects_in(value)
    if option.kind == "texts":
        return tuple(map(as_text, items_of(value)))
    if name in NAME_LISTS and isinstance(value, list | tuple):
        value = ",".join(map(str, value))
    if option.choices and value not in option.choices:
        raise AuditError(f"{where}: {name} must be one of {', '.join(option.choices)}")
    return as_text(value)


def _refuse_other_urls(text: object) -> None:
    """Only the scheme is repeated, since the rest of a URL may hold a password or a token."""
    url = isinstance(text, str) and _URL.search(text)
    if url and not _READABLE_URL.fullmatch(url[0]):
        raise AuditError(
            f"{url[1]}://... is a URL or the address of a database, and is not s3://BUCKET/PATH or file:///PATH",
            "For S3, keys and settings go in AWS_PROFILE, AWS_ENDPOINT_URL and the like, and not in the URL. "
            "Download or export anything else and pass its path, or pipe one table to `groupaudit check -`.",
        )


def items_of(value: object) -> Sequence[object]:
    """Give the items of a list or a tuple. Anything else is one item."""
    return value if isinstance(value, list | tuple) else [value]


class _Listed(tuple[object, ...]):
    """Inputs that are listed already. A path and a table among them are two inputs, and never a pair."""


def objects_in(value: object) -> tuple[object, ...]:
    """List some paths, tables or records. A tuple of text and a table, such as `(frame, "speaker")`, is one item."""
    if isinstance(value, _Listed):
        return value
    items = tuple(map(path_as_text, items_of(value)))
    is_pair = isinstance(value, tuple) and {isinstance(item, str) for item in items} == {True, False}
    return _Listed([value] if is_pair else items)


def path_as_text(value: object) -> object:
    """Turn a Path into text, and leave anything else as it is."""
    return os.fspath(value) if isinstance(value, os.PathLike) else value
