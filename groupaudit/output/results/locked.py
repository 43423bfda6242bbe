"""What `lock` returns."""

from groupaudit.model.interpretation import Interpretation
from groupaudit.model.names import ByName
from groupaudit.output.document import Document, paragraph
from groupaudit.output.result import Result, plain_fields
from groupaudit.output.results.facts import assumptions, assumptions_as_json, facts_table, joined
from groupaudit.wording import counted


class Locked(Result):
    """A lock file that was written."""

    output: str
    fingerprint: str
    splits: int
    covers: list[str]
    """What the lock has digests of, beside the sides."""
    interpretation: Interpretation

    def to_dict(self) -> ByName:
        return plain_fields(vars(self), without=["interpretation"]) | assumptions_as_json(self.interpretation)

    def document(self) -> Document:
        yield facts_table(assumptions(self.interpretation))
        yield paragraph(
            f"wrote {self.output}: {counted(self.splits, 'split')}, fingerprint {self.fingerprint}",
            f"It covers the sides, {joined(self.covers, ', ')}. To audit against it, add --lock to `groupaudit check`.",
        )
