"""Every option, defined once for the command line, the config file and the Python API."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import timedelta
from numbers import Real
from os import PathLike
from os.path import realpath
from typing import Any

from groupaudit.errors import AuditError
from groupaudit.wording import did_you_mean

FORMATS = ("text", "json", "markdown", "junit", "github", "html")
METRICS = ("accuracy", "macro-f1", "mae")
STRATEGIES = ("drop-train", "drop-test", "move")
MISSING_POLICIES = ("fail", "exclude", "block")


def _option(default: Any, metavar: str, text: str, short: str = "", choices: tuple[str, ...] = ()) -> Any:
    """A default of () makes an option repeatable, and False makes it a flag."""
    return field(default=default, metadata={"metavar": metavar, "help": text, "short": short, "choices": choices})


@dataclass(frozen=True, eq=False, repr=False)
class Options:
    manifest: tuple[Any, ...] = ()
    members: tuple[Any, ...] = _option((), "PATH[:COLUMN]", "A membership table, joined on the row id or COLUMN.", "-m")
    id: str | None = _option(None, "COLUMN", "The row id: A=B if the tables name it differently, A/B for two columns.")
    key: tuple[str, ...] = _option((), "KEY", "Must stay on one side: speaker, site/patient or protein=a,b.", "-k")
    label: str | None = _option(None, "COLUMN", "Counted per side.")
    derive: tuple[str, ...] = _option((), "NAME=COLUMN:REGEX", "A new column: the groups of the first match.")
    columns: str | None = _option(None, "A,B", "Name the leading columns of a manifest with no header.")
    members_columns: str | None = _option(None, "A,B", "The same for a membership table.")
    encoding: str | None = _option(None, "NAME", "The encoding of text files.  [default: UTF-8]")
    count: str | None = _option(None, "COLUMN", "Each line stands for this many rows.")

    split: tuple[str, ...] = _option((), "COLUMN", "Holds the side; one split for each column.")
    fold: str | None = _option(None, "COLUMN", "Holds the fold: one split whose sides are the folds.")
    per: tuple[str, ...] = _option((), "COLUMN", "A separate split for each value (repeat, outer fold).")
    inner: str | None = _option(None, "COLUMN", "The inner fold of nested cross-validation.")
    side: tuple[str, ...] = _option((), "NAME=VALUES", "These values are that side: train=1,2,3 or excluded= (blank).")
    rest: str | None = _option(None, "SIDE", "The side of membership rows that no manifest lists.")

    aliases: tuple[Any, ...] = _option((), "[KEY=]PATH", "A two-column table of values that are one identity.")
    missing: str = _option("fail", "", "What a missing identity means.  [default: fail]", choices=MISSING_POLICIES)
    na: tuple[str, ...] = _option((), "TEXT", "One more spelling of missing; '' drops the built-in ones.")
    exact: bool = _option(False, "", "Look-alike ids (S007, s7) really are different.")

    allow_overlap: tuple[str, ...] = _option((), "[KEY:]SIDE,SIDE", "These two sides may share identities.")
    seen: tuple[str, ...] = _option((), "KEY", "The opposite claim: every val or test identity is in train.")
    time: str | None = _option(None, "COLUMN", "Train must come before val, and val before test.")
    time_end: str | None = _option(None, "COLUMN", "When each row ends.")
    embargo: str | None = _option(None, "GAP", "The gap to keep between sides: a number, or 7d, 30min.")
    time_within: str | None = _option(None, "KEY", "Judge the order for each identity on its own.")
    purged: bool = _option(False, "", "Sides need only keep the embargo between them, in any order.")
    waive: tuple[Mapping[str, Any], ...] = ()

    lock: str | None = _option(None, "PATH", "The inputs must match this lock file.")
    strict: bool = _option(False, "", "Warnings fail too.")
    ignore: tuple[str, ...] = _option((), "RULE", "This warning is expected.")
    redact: bool = _option(False, "", "Print no id or identity.")
    config: str | None = _option(None, "PATH", "Use this config file instead of the nearest one.")
    format: str = _option("text", "", "The report on stdout.  [default: text]", "-f", FORMATS)
    report: tuple[str, ...] = _option((), "FORMAT=PATH", "Also write the report to a file.")

    splits: tuple[Any, ...] = ()
    """In Python, the positions of each split's sides."""
    dropped_keys: tuple[str, ...] = ()
    """Keys in the config file that flags replaced."""


FIELDS = {each.name: each for each in fields(Options) if each.name not in ("splits", "dropped_keys")}

# What the commands take. Each names the groups that apply to it.
INPUT = ("members", "id", "key", "label", "derive", "columns", "members_columns", "encoding", "config")
IDENTITY = ("aliases", "missing", "na", "exact")
LAYOUT = ("split", "fold", "per", "inner", "side", "rest")
CLAIM = ("allow_overlap", "seen", "time", "time_end", "embargo", "time_within", "purged", "waive")
VERDICT = ("lock", "strict", "ignore", "redact")
CHECK = (*INPUT, "count", *LAYOUT, *IDENTITY, *CLAIM, *VERDICT)
LOCK = (*INPUT, "count", *LAYOUT, *IDENTITY, "seen", "time", "time_end", "time_within", "purged", "redact")
INSPECT = (*INPUT, "count", *LAYOUT, *IDENTITY, "redact")
SCORE = INSPECT
BLOCKS = (*INPUT, "count", *IDENTITY, "redact")
SPLIT = (*INPUT, *IDENTITY, "redact")
REPAIR = (*INPUT, "split", "fold", "side", "rest", *IDENTITY, "redact")

_TAKE_TABLES = ("manifest", "members", "aliases", "waive")


def coerce(name: str, value: Any, where: str) -> Any:
    """A setting in the type that Options holds. `where` names its origin in errors."""
    if name not in FIELDS:
        hint = did_you_mean(name, (known.replace("_", "-") for known in FIELDS))
        raise AuditError(f"{where}: unknown setting {name.replace('_', '-')!r}", hint.strip())
    default, choices = FIELDS[name].default, FIELDS[name].metadata.get("choices")
    if default is False:
        if not isinstance(value, bool):
            raise AuditError(f"{where}: {name} must be true or false")
        return value
    if default == ():
        is_pair = (
            name in _TAKE_TABLES
            and isinstance(value, tuple)
            and len({isinstance(each, str | PathLike) for each in value}) > 1
        )
        items = value if isinstance(value, list | tuple) and not is_pair else [value]
        return tuple(item if name in _TAKE_TABLES else _text(name, item, where) for item in items)
    if name.endswith("columns") and isinstance(value, list | tuple):
        value = ",".join(map(str, value))
    if choices and value not in choices:
        raise AuditError(f"{where}: {name} must be one of {', '.join(choices)}")
    return _text(name, value, where)


def _text(name: str, value: Any, where: str) -> str:
    if isinstance(value, timedelta):
        return f"{value.total_seconds():.6f}s"
    if isinstance(value, bool) or not (isinstance(value, str | Real | PathLike)):
        raise AuditError(f"{where}: {name} takes text, not a {type(value).__name__}")
    if name != "na" and not str(value).strip():  # an unset shell variable must not switch a check off
        raise AuditError(f"{where}: {name.replace('_', '-')} is empty")
    is_path = name in ("lock", "config", "report")  # under an ASCII locale, other text arrives as raw bytes
    return str(value) if is_path else str(value).encode(errors="surrogateescape").decode(errors="replace")


def parse_reports(specs: Sequence[str]) -> list[tuple[str, str]]:
    """Each `FORMAT=PATH` as a pair."""
    reports = [spec.partition("=")[::2] for spec in specs]
    if any(format not in FORMATS or not path for format, path in reports):
        raise AuditError("--report takes FORMAT=PATH", f"FORMAT is one of {', '.join(FORMATS)}.")
    if len({realpath(path) for _, path in reports}) < len(reports):
        raise AuditError("Two reports have one path", "Give each --report its own.")
    return reports
