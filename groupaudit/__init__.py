"""Audit a saved train/test split for identities that are on both sides."""

from importlib import import_module
from typing import TYPE_CHECKING

from groupaudit.errors import AuditError, ViolationError

__version__ = "0.2.0"
__all__ = [
    "AuditError",
    "Audits",
    "BlockKFold",
    "BlockReport",
    "Evaluation",
    "Finding",
    "Inspection",
    "Locked",
    "Locks",
    "Outcome",
    "Report",
    "Scores",
    "ViolationError",
    "blocks",
    "check",
    "inspect",
    "lock",
    "repair",
    "score",
    "split",
]
_MODULE_OF_CLASS = {
    "Audits": "groupaudit.output.results.report",
    "BlockKFold": "groupaudit.cross_validator",
    "BlockReport": "groupaudit.output.results.blocks",
    "Evaluation": "groupaudit.metrics.results",
    "Finding": "groupaudit.model.findings",
    "Inspection": "groupaudit.output.results.inspection",
    "Locked": "groupaudit.output.results.locked",
    "Locks": "groupaudit.output.results.locked",
    "Outcome": "groupaudit.output.results.outcome",
    "Report": "groupaudit.output.results.report",
    "Scores": "groupaudit.output.results.scores",
}

if TYPE_CHECKING:
    from groupaudit.api import blocks, check, inspect, lock, repair, score, split
    from groupaudit.cross_validator import BlockKFold
    from groupaudit.metrics.results import Evaluation
    from groupaudit.model.findings import Finding
    from groupaudit.output.results.blocks import BlockReport
    from groupaudit.output.results.inspection import Inspection
    from groupaudit.output.results.locked import Locked, Locks
    from groupaudit.output.results.outcome import Outcome
    from groupaudit.output.results.report import Audits, Report
    from groupaudit.output.results.scores import Scores
else:  # hidden from type checkers, which would otherwise accept any name

    def __getattr__(name: str) -> object:
        """Load the API on first use, so that `--help` needs neither Arrow nor NumPy."""
        if name not in __all__:
            raise AttributeError(f"module 'groupaudit' has no attribute {name!r}")
        return getattr(import_module(_MODULE_OF_CLASS.get(name, "groupaudit.api")), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
