"""Audit a saved train/test split for identities that are on both sides."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from groupaudit.errors import AuditError, ViolationError

if TYPE_CHECKING:
    from groupaudit.api import *  # noqa: F403

__version__ = "0.1.0"
__all__ = ["AuditError", "Finding", "Report", "ViolationError", "check", "lock"]  # noqa: F405


def __getattr__(name: str) -> Any:
    """Load the API on first use, so that `--help` needs neither Arrow nor NumPy."""
    if name not in __all__:
        raise AttributeError(f"module 'groupaudit' has no attribute {name!r}")
    return getattr(import_module("groupaudit.api"), name)
