"""Audit a saved train/test split for identities that are on both sides."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from groupaudit.errors import AuditError, ViolationError

if TYPE_CHECKING:
    from groupaudit.api import blocks, check, inspect, lock, repair, score, split
    from groupaudit.commands.cross_validator import BlockKFold
    from groupaudit.model.findings import Finding
    from groupaudit.output.report import Report

__version__ = "0.1.0"
__all__ = [
    "AuditError",
    "BlockKFold",
    "Finding",
    "Report",
    "ViolationError",
    "blocks",
    "check",
    "inspect",
    "lock",
    "repair",
    "score",
    "split",
]
_HOMES = {"BlockKFold": "commands.cross_validator", "Finding": "model.findings", "Report": "output.report"}


def __getattr__(name: str) -> Any:
    """Load the API on first use, so that `--help` needs neither Arrow nor NumPy."""
    if name not in __all__:
        raise AttributeError(f"module 'groupaudit' has no attribute {name!r}")
    return getattr(import_module(f"groupaudit.{_HOMES.get(name, 'api')}"), name)
