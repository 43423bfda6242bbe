"""What `lock` returns."""

from groupaudit.model.interpretation import Interpretation
from groupaudit.model.names import ByName
from groupaudit.output.document import Document, paragraph
from groupaudit.output.result import Result, plain_fields
from groupaudit.output.results.facts import assumptions, assumptions_as_json, facts_table, joined, names
from groupaudit.wording import counted


class Locked(Result):
    """A lock file that was written."""

    output: str
    fingerprint: str
    splits: int
    frozen: list[str]
    """The only sides that it covers. If there are none, it covers them all."""
    covers: list[str]
    """What the lock has digests of, beside the sides."""
    interpretation: Interpretation

    def to_dict(self) -> ByName:
        return plain_fields(vars(self), without=["interpretation"]) | assumptions_as_json(self.interpretation)

    def document(self) -> Document:
        yield facts_table(assumptions(self.interpretation))
        covered = f"only {names(self.frozen)}, so other sides may grow:" if self.frozen else "the sides,"
        yield paragraph(
            f"wrote {self.output}: {counted(self.splits, 'split')}, fingerprint {self.fingerprint}",
            f"It covers {covered} {joined(self.covers, ', ')}. To audit against it, add --lock to `groupaudit check`.",
        )


class Locks(Result):
    """The lock files of a config's audits."""

    locks: list[Locked]

    def to_dict(self) -> ByName:
        return {"locks": [locked.to_dict() for locked in self.locks]}

    def document(self) -> Document:
        return [block for locked in self.locks for block in locked.document()]
