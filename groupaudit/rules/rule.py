"""What a rule declares about itself, what it is given, and what it gives back."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, get_args

from groupaudit.arrays import Ints
from groupaudit.model.dataset import Key, KeyClaim, KeyKind
from groupaudit.model.findings import Check, Example, Finding, HeldOut, Offenders, Pair, Severity, SplitCounts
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
    """True for an overlap that is waived because the baseline lists it."""
    waivers: Sequence[int] = ()
    """The numbers of the waivers that accept it."""


Found = Fault | list[Fault] | None
"""What a rule finds in one split. Most rules find one fault at most."""


class Results:
    """What an audit has found. A rule over all splits is given it once each split has been judged."""

    def __init__(self, first_view: SplitView, lock_changes: Sequence[LockChange] | None) -> None:
        self.data = first_view.data
        self.first_view = first_view
        """The view of the first split. The others are let go, so that memory does not grow with their number."""
        self.lock_changes = lock_changes
        """How the inputs differ from the lock, or None if no lock was given."""
        self.splits: list[SplitCounts] = []
        self.findings: list[Finding] = []
        self.checks: list[Check] = []
        self.held_out: list[HeldOut] = []
        self.used_waivers: set[int] = set()
        """The numbers of the waivers that match an overlap in some split."""
        self.used_entries: list[Ints] = []
        """The entries of the baseline that match an overlap, in several parts."""

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]


def _always(_: object) -> bool:
    return True


@dataclass(kw_only=True)
class Rule:
    """What every kind of rule declares.

    `holds`, `excused` and `broken` are what a status line says for it. Those of a KeyRule may use {total}, and its
    `broken` also {identities} and {rows}.
    """

    name: str
    severities: tuple[Severity, ...] = ("error",)
    """The severities that its findings can have, the usual one first. `--ignore` takes a rule that can warn."""
    subject: str = ""
    """The title of its own status line. A KeyRule needs none, since it speaks on the line of its key."""
    holds: str = ""
    excused: str = ""
    """What is said instead of `holds` if there is an allowance, or a waiver was used."""
    broken: str = ""
    also_against_outer: bool = False
    """True if an inner split must keep the rule both within itself and against what its outer split holds out."""
    stops_scoring: bool = False
    """True if its error in a split means that the rows cannot be scored."""


@dataclass(kw_only=True)
class SplitRule(Rule):
    """A rule that is run once for each split."""

    find: Callable[[SplitView], Found]
    applies: Callable[[SplitView], bool] = _always

    def faults(self, view: SplitView) -> list[Fault]:
        """Run the rule on a split, and if it says so also against the outer one."""
        found = [self.find(view)]
        if self.also_against_outer and view.is_inner:
            found.append(self.find(view.against_outer))
        faults = []
        for part in filter(None, found):
            faults += [part] if isinstance(part, Fault) else part
        return faults


@dataclass(kw_only=True)
class KeyRule(Rule):
    """A rule that is run for each key of each split."""

    find: Callable[[SplitView, Key], Found]
    applies: Callable[[SplitView], bool] = _always
    claims: tuple[KeyClaim, ...] = get_args(KeyClaim)
    """The rule judges the keys that have one of these claims."""
    kinds: tuple[KeyKind, ...] = ("identity",)
    """It judges only these kinds of key. Most rules are about ids, and not about the examples themselves."""

    def judges(self, key: Key) -> bool:
        return key.claim in self.claims and key.kind in self.kinds

    def for_key(self, key: Key) -> SplitRule:
        """Give the rule that judges one key."""
        return SplitRule(
            name=self.name,
            severities=self.severities,
            also_against_outer=self.also_against_outer,
            find=lambda view: self.find(view, key),
        )


@dataclass(kw_only=True)
class AuditRule(Rule):
    """A rule that is run once, over all splits."""

    find: Callable[[Results], Iterable[Fault]]
    applies: Callable[[Results], bool] = _always
