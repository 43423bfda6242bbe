"""What `lock` returns."""

from dataclasses import asdict, dataclass
from typing import Any

from groupaudit.output import summary
from groupaudit.output.result import Result
from groupaudit.output.terminal import page, visible
from groupaudit.wording import counted


@dataclass(repr=False, eq=False)
class Locked(Result):
    """A lock file that was written."""

    output: str
    fingerprint: str
    splits: int
    covers: list[str]
    """What the lock has digests of, beside the sides."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def to_text(self) -> str:
        covers = summary.joined(self.covers, ", ")
        lines = [
            f"wrote {self.output}: {counted(self.splits, 'split')}, fingerprint {self.fingerprint}",
            f"It covers the sides, {covers}. To audit against it, add --lock to `groupaudit check`.",
        ]
        return page(map(visible, lines))
