"""Every option, defined once for the command line, the config file and the Python API."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from enum import Enum, auto
from os.path import realpath
from typing import Any, NamedTuple

from groupaudit.errors import AuditError

FORMATS = ("text", "json", "markdown", "junit", "github", "html")
"""The formats of the report. Each is the name of a module in `groupaudit.output` that is a `Renderer`."""
REPORT_FORMATS = (*FORMATS, "csv")
"""The formats of `--report`. The last lists every offending row, and is for a file alone."""
STRATEGIES = ("drop-train", "drop-test", "move")
MISSING_POLICIES = ("fail", "exclude", "block")


class Kind(Enum):
    """What an option takes."""

    FLAG = auto()
    TEXT = auto()
    TEXTS = auto()
    """Text, any number of times."""
    OBJECTS = auto()
    """Any number of paths or, outside the command line, of tables or records."""


class Option(NamedTuple):
    kind: Kind
    help: str = ""
    """An option with no help is not a flag of the command line."""
    metavar: str = ""
    short: str = ""
    choices: tuple[str, ...] = ()


def _declare(default: object, option: Option) -> Any:
    return field(default=default, metadata={"option": option})


def _flag(help: str) -> Any:
    return _declare(False, Option(Kind.FLAG, help))


def _text(metavar: str, help: str) -> Any:
    return _declare(None, Option(Kind.TEXT, help, metavar))


def _choice(choices: tuple[str, ...], help: str, *, short: str = "") -> Any:
    """Declare an option whose default is its first choice."""
    return _declare(choices[0], Option(Kind.TEXT, f"{help}  [default: {choices[0]}]", short=short, choices=choices))


def _texts(metavar: str, help: str, *, short: str = "") -> Any:
    return _declare((), Option(Kind.TEXTS, help, metavar, short))


def _objects(metavar: str = "", help: str = "", *, short: str = "") -> Any:
    return _declare((), Option(Kind.OBJECTS, help, metavar, short))


@dataclass(frozen=True, eq=False, repr=False)
class Settings:
    """The options in force, as they were written. `parse_spec` turns them into an AuditSpec."""

    manifest: tuple[object, ...] = _objects()
    members: tuple[object, ...] = _objects(
        "PATH[:COLUMN]", "A membership table, joined on the row id or COLUMN.", short="-m"
    )
    id: str | None = _text("COLUMN", "The row id: A=B if the tables name it differently, A/B for two columns.")
    key: tuple[str, ...] = _texts(
        "KEY", "Must stay on one side: speaker, site/patient, protein=a,b or edge=a+b.", short="-k"
    )
    content: tuple[str, ...] = _texts("COLUMN", "The text or bytes in a cell must stay on one side; A/B for two cells.")
    files: tuple[str, ...] = _texts("COLUMN[:FOLDER]", "The bytes of the file that a cell names must stay on one side.")
    label: tuple[str, ...] = _texts("COLUMN", "Counted per side, and balanced by split.")
    derive: tuple[str, ...] = _texts("NAME=COLUMN:REGEX", "A new column: the groups of the first match.")
    columns: str | None = _text("A,B", "Name the leading columns of a manifest with no header.")
    members_columns: str | None = _text("A,B", "The same for a membership table.")
    encoding: tuple[str, ...] = _texts("[FILE=]NAME", "The encoding of one text file, or of all, if not UTF-8.")
    set_aside: tuple[str, ...] = _texts("GLOB", "These files or folders hold no rows of the split.")
    count: str | None = _text("COLUMN", "Each line stands for this many rows.")

    split: tuple[str, ...] = _texts("COLUMN", "Holds the side; one split for each column.")
    fold: str | None = _text("COLUMN", "Holds the fold: one split whose sides are the folds.")
    per: tuple[str, ...] = _texts("COLUMN", "A separate split for each value (repeat, outer fold).")
    inner: str | None = _text("COLUMN", "The inner fold of nested cross-validation.")
    side: tuple[str, ...] = _texts("NAME=VALUES", "These values are that side: train=1,2,3 or excluded= (blank).")
    rest: str | None = _text("SIDE", "The side of membership rows that no manifest lists.")

    aliases: tuple[object, ...] = _objects("[KEY=]PATH", "A two-column table of values that are one identity.")
    missing: str = _choice(MISSING_POLICIES, "What a missing identity means.")
    na: tuple[str, ...] = _texts("TEXT", "One more spelling of missing; '' drops the built-in ones.")
    exact: bool = _flag("Take values as they are spelt: S007 is not s7, and a;b is one id.")

    allow_overlap: tuple[str, ...] = _texts("[KEY:]SIDE,SIDE", "These two sides may share identities.")
    seen: tuple[str, ...] = _texts("KEY", "The opposite claim: every val or test identity is in train.")
    time: str | None = _text("COLUMN", "Train must come before val, and val before test.")
    time_end: str | None = _text("COLUMN", "When each row ends.")
    embargo: str | None = _text("GAP", "The gap to keep between sides: a number, or 7d, 30min.")
    time_within: str | None = _text("KEY", "Judge the order for each identity on its own.")
    purged: bool = _flag("Sides need only keep the embargo between them, in any order.")
    waive: tuple[object, ...] = _objects()
    baseline: str | None = _text("PATH", "Waive the overlaps that this csv report lists, as long as they do not grow.")

    lock: str | None = _text("PATH", "The inputs must match this lock file.")
    strict: bool = _flag("Warnings fail too.")
    ignore: tuple[str, ...] = _texts("RULE", "This warning is expected.")
    redact: bool = _flag("Print no id or identity.")
    config: str | None = _text("PATH", "Use this config file instead of the nearest one.")
    no_config: bool = _flag("Use no config file.")
    audit: str | None = _text("NAME", "Use this [[audit]] table of the config file.")
    format: str = _choice(FORMATS, "The report on stdout.", short="-f")
    report: tuple[str, ...] = _texts(
        "FORMAT=PATH", "Also write the report to a file; csv=PATH lists every offending row."
    )

    config_in_force: str | None = None
    """The config file that was read, whether it was named or found."""
    configured: Mapping[str, object] = field(default_factory=dict)
    """What that file sets, including what flags then replaced."""
    audit_names: tuple[str, ...] = ()
    """The names of all its [[audit]] tables."""
    set_by_audit: frozenset[str] = frozenset()
    """The options whose values come from the table of `audit`."""
    set_by_flags: frozenset[str] = frozenset()
    """The options whose values come from flags or keywords."""

    @property
    def runs_all(self) -> bool:
        """True if the config has audits and none was chosen. These settings are then what they have in common."""
        return bool(self.audit_names) and self.audit is None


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
EVERY_COMMAND = (*INPUT, *CLAIM, *IDENTITY, *CONFIG, "redact")
ACCEPTED = {
    "check": (*EVERY_COMMAND, *SIDES, *VERDICT, "lock", "report"),
    "inspect": (*EVERY_COMMAND, *SIDES),
    "blocks": EVERY_COMMAND,
    "split": (*EVERY_COMMAND, *VERDICT),
    "repair": (*EVERY_COMMAND, *SIDES, *VERDICT),
    "score": (*EVERY_COMMAND, *SIDES),
    "lock": (*EVERY_COMMAND, *SIDES),
}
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
    if len({realpath(path) for _, path in reports}) < len(reports):
        raise AuditError("Two reports have one path", "Give each --report its own.")
    return reports
