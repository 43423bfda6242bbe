"""The result of `lock`."""

from typing import Any

from groupaudit.output.result import Result
from groupaudit.output.terminal import page, visible
from groupaudit.wording import counted


class Locked(Result):
    def __init__(self, output: str, fingerprint: str, splits: int, covers: list[str]) -> None:
        self.output, self.fingerprint, self.splits, self.covers = output, fingerprint, splits, covers

    def to_dict(self) -> dict[str, Any]:
        return {"output": self.output, "fingerprint": self.fingerprint, "splits": self.splits, "covers": self.covers}

    def to_text(self) -> str:
        lines = [
            f"wrote {self.output}: {counted(self.splits, 'split')}, fingerprint {self.fingerprint}",
            f"It covers the sides, {', '.join(self.covers)}. To audit against it, add --lock to `groupaudit check`.",
        ]
        return page(map(visible, lines))
