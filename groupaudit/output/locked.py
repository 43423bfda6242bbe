"""What `lock` returns."""

from dataclasses import dataclass
from typing import Any

from groupaudit.model.interpretation import Interpretation
from groupaudit.output import summary
from groupaudit.output.result import Result
from groupaudit.output.terminal import definitions, page, visible
from groupaudit.wording import counted


@dataclass(repr=False, eq=False)
class Locked(Result):
    """A lock file that was written."""

    output: str
    fingerprint: str
    splits: int
    covers: list[str]
    """What the lock has digests of, beside the sides."""
    interpretation: Interpretation

    def to_dict(self) -> dict[str, Any]:
        return {
            "output": self.output,
            "fingerprint": self.fingerprint,
            "splits": self.splits,
            "covers": self.covers,
            **summary.assumptions_as_json(self.interpretation),
        }

    def to_text(self) -> str:
        covers = summary.joined(self.covers, ", ")
        lines = [
            f"wrote {self.output}: {counted(self.splits, 'split')}, fingerprint {self.fingerprint}",
            f"It covers the sides, {covers}. To audit against it, add --lock to `groupaudit check`.",
        ]
        return page(definitions(summary.assumptions(self.interpretation)), map(visible, lines))
