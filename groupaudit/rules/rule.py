"""What a rule declares about itself, what it is given, and what it gives back."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from groupaudit.arrays import Ints
from groupaudit.model.dataset import Key, KeyClaim, KeyKind
from groupaudit.model.findings import Check, Example, Finding, HeldOut, Offenders, Pair, Severity, SplitCounts
from groupaudit.model.interpretation import LockChange
from groupaudit.model.names import Strings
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
    """None stands for the rule's own. A fault is itself `waived` only if the baseline lists it."""
    split: str | None = None
    """The split at fault, for a rule over all splits that can name one."""
    waivers: Sequence[int] = ()
    """The numbers of the waivers that accept it."""
    command: Strings = ()
    """The words of a command that follows the advice."""


Faults = Iterator[Fault]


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


Finder = TypeVar("Finder", bound=Callable[..., Iterable[Fault]])


@dataclass
class Rule:
    """What every kind of rule declares. It is a decorator for the function that yields its faults.

    `holds` and `broken` are what a status line says for it. Those of a KeyRule may use {total}, and its `broken` also
    {identities} and {rows}.
    """

    name: str
    severity: Severity = "error"
    """That of its findings, unless a fault gives another."""
    may_warn: bool = False
    """True if some of its faults are only warnings. `--ignore` takes any rule that can warn."""
    applies: Callable[[Any], object] = lambda _: True
    """Tells from the view, or for an AuditRule from the results, whether the rule is run."""
    subject: str = ""
    """The title of its own status line. A KeyRule needs none, since it speaks on the line of its key."""
    holds: str = ""
    broken: str = ""
    also_against_outer: bool = False
    """True if an inner split must keep the rule both within itself and against what its outer split holds out."""
    stops_scoring: bool = False
    """True if its error in a split means that the rows cannot be scored."""

    def __call__(self, find: Finder) -> Finder:
        self.find = find
        DECLARED.append(self)
        return find


DECLARED: list[Rule] = []
"""The rules whose files have been imported so far. `catalog.RULES` has them all."""


class SplitRule(Rule):
    """A rule that is run once for each split. Its function takes the SplitView."""


@dataclass
class KeyRule(Rule):
    """A rule that is run for each key of each split. Its function takes the SplitView and the Key."""

    claim: KeyClaim | None = None
    """If one is given, the rule judges only the keys that have this claim."""
    kinds: tuple[KeyKind, ...] = ("identity",)
    """It judges only these kinds of key. Most rules are about ids, and not about the examples themselves."""

    def judges(self, key: Key) -> bool:
        return self.claim in (None, key.claim) and key.kind in self.kinds


class AuditRule(Rule):
    """A rule that is run once, over all splits. Its function takes the Results."""
