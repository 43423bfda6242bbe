"""What a rule declares about itself, what it is given, and what it gives back."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, get_args

from groupaudit.arrays import Ints
from groupaudit.model.dataset import Dataset, Key, KeyClaim, KeyKind
from groupaudit.model.findings import Check, Example, Finding, Fix, HeldOut, Offenders, Pair, Severity, SplitCounts
from groupaudit.model.interpretation import LockChange
from groupaudit.rules.view import SplitView


class Fault(NamedTuple):
    """What a rule found. It becomes a Finding once it has the names of its rule, split and key."""

    message: str
    advice: str = ""
    """What to do about it."""
    identities: int = 0
    rows: int = 0
    pairs: tuple[Pair, ...] = ()
    examples: tuple[Example, ...] = ()
    offenders: Callable[[], Offenders] | None = None
    """Lists the rows that `rows` counts. It is called only if someone asks for them."""
    severity: Severity | None = None
    """None stands for the first of the rule's severities."""
    split: str | None = None
    """The split at fault, for a rule over all splits that can name one."""
    in_baseline: bool = False
    """True for an overlap that the baseline lists, which is waived whatever the rule's severities."""


Found = Fault | list[Fault] | None
"""What a rule finds in one split. Most rules find one fault at most."""


class Phrases(NamedTuple):
    """What a status line says for a rule. Those of a KeyRule may use {total}, and `broken` {identities} and {rows}."""

    broken: str = ""
    holds: str = ""
    subject: str = ""
    """The title of the rule's own line. A KeyRule needs none, since it speaks on the line of its key."""
    excused: str = ""
    """What it says instead of `holds` if there is an allowance, or a waiver was used."""


@dataclass
class Results:
    """What an audit has found. A rule over all splits is given it once each split has been judged."""

    data: Dataset
    lock_changes: Sequence[LockChange] | None
    """How the inputs differ from the lock, or None if no lock was given."""
    first_view: SplitView
    """The view of the first split. The others are let go, so that memory does not grow with their number."""
    splits: list[SplitCounts] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    held_out: list[HeldOut] = field(default_factory=list)
    used_waivers: set[int] = field(default_factory=set)
    """The numbers of the waivers that match an overlap in some split."""
    used_entries: list[Ints] = field(default_factory=list)
    """The entries of the baseline that match an overlap, in several parts."""

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]


def _always(_: object) -> bool:
    return True


@dataclass(kw_only=True, eq=False, repr=False)
class Rule:
    """What every kind of rule declares."""

    name: str
    severities: tuple[Severity, ...]
    """The severities that its findings can have, the usual one first. `--ignore` takes a rule that can warn."""
    phrases: Phrases = field(default_factory=Phrases)
    choose_fix: Callable[[Results], Fix] | None = None
    """Gives the fix for all its findings, if that depends on what the other rules found."""


@dataclass(kw_only=True, eq=False, repr=False)
class PerSplitRule(Rule):
    """What the two kinds of rule that judge one split at a time declare."""

    applies: Callable[[SplitView], bool] = _always
    also_against_outer: bool = False
    """True if an inner split must keep the rule both within itself and against what its outer split holds out."""
    stops_scoring: bool = False
    """True if its error means that the rows cannot be scored."""


@dataclass(kw_only=True, eq=False, repr=False)
class SplitRule(PerSplitRule):
    """A rule that is run once for each split."""

    find: Callable[[SplitView], Found]


@dataclass(kw_only=True, eq=False, repr=False)
class KeyRule(PerSplitRule):
    """A rule that is run for each key of each split."""

    find: Callable[[SplitView, Key], Found]
    claims: tuple[KeyClaim, ...] = get_args(KeyClaim)
    """The rule judges the keys that have one of these claims."""
    kinds: tuple[KeyKind, ...] = ("identity",)
    """It judges only these kinds of key. Most rules are about ids, and not about the examples themselves."""

    def judges(self, key: Key) -> bool:
        return key.claim in self.claims and key.kind in self.kinds


@dataclass(kw_only=True, eq=False, repr=False)
class AuditRule(Rule):
    """A rule that is run once, over all splits."""

    find: Callable[[Results], Iterable[Fault]]
    applies: Callable[[Results], bool] = _always
