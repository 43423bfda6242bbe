"""The options as Python keywords, typed so that an editor completes them and a type checker rejects a wrong one."""

import os
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Literal, TypeAlias, TypedDict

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
