"""The ladder of claims that `inspect` finds: how each possible key fares in a split."""

from typing import Literal, NamedTuple

from groupaudit.wording import counted, shortened

Verdict = Literal["holds", "unproven", "nearly", "leaks"]


class Rung(NamedTuple):
    """One possible key. The figures are for the first split."""

    key: str
    verdict: Verdict
    """A key is `unproven` if no two sides share it, but there is an `objection`."""
    identities: int
    shared: int
    leaked_share: float
    """The share of the val and test rows that leak, or of all rows if the sides are folds."""
    missing_rows: int
    lookup_error: float | None
    majority_error: float | None
    objection: str | None
    """The rule that fails a key which no two sides of the first split share."""
    named: bool
    """True if the column's name, or the user, says that it is an identity."""
    derive: str | None
    """The `--derive` that makes the column, if it is a part of another."""


class Offer(NamedTuple):
    """One claim that the split could be held to. The figures are for the first split."""

    name: str
    identities: int
    shared: int
    leaked_share: float
    examples: list[str]
    """Three of its values."""
    options: str
    """What `check` needs in order to audit it."""

    @property
    def summary(self) -> str:
        values = counted(self.identities, "value")
        if self.examples:
            values += f", such as {', '.join(shortened(example, 24) for example in self.examples)}"
        if self.options.startswith("--time"):
            return f"the order of {shortened(self.name)}: {values}"
        return f"{shortened(self.name)}: {values}; {self.shared:,} on two sides"


class Copies(NamedTuple):
    """What a search for copies found in one column, in the first split."""

    column: str
    option: str
    """The option that makes `check` audit it."""
    shared: int
    """How many of its examples are on two sides."""
    leaked_share: float


class Relation(NamedTuple):
    """How one key's identities lie in another's: it `nests in`, `equals` or `crosses` the other."""

    key: str
    relation: str
    other: str


class SetAside(NamedTuple):
    """A file in an inspected folder that no audit reads."""

    path: str
    reason: str


class OtherClaim(NamedTuple):
    """A key that holds, and the command that audits it."""

    key: str
    command: str
