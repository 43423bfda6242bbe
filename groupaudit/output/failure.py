"""A run that ended without a result."""

import os
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, Self

from groupaudit.errors import AuditError, ViolationError
from groupaudit.model.findings import SCHEMA_VERSION
from groupaudit.output.abridging import abridged

COULD_NOT_AUDIT = "COULD NOT AUDIT"
"""This stands where a report has PASSED or FAILED."""


class Failure(NamedTuple):
    message: str
    """The message for people, in which long values are cut short."""
    whole_message: str
    verdict: Literal["error", "fail"] = "error"
    commands: Mapping[str, str] = MappingProxyType({})
    """Whole commands that settle it, each with what it takes to be so."""

    @classmethod
    def saying(cls, message: str) -> Self:
        return cls(message=abridged(message), whole_message=message)

    @classmethod
    def from_error(cls, error: AuditError | ViolationError) -> Self:
        """Describe an error. Its remedy is never cut, since that is where a command stands."""
        if isinstance(error, ViolationError):
            return cls.saying(str(error))._replace(verdict="fail")
        message = str(error)
        for part in (error.cause, error.quoted):
            message = message.replace(part, abridged(part), 1)
        return cls(message=message, whole_message=str(error), commands=error.commands)

    @classmethod
    def explaining(cls, error: Exception, *, redact: bool) -> Self:
        """Say why nothing was concluded, and what to do about it, whatever the error is."""
        if isinstance(error, AuditError):
            return cls.from_error(error)
        if isinstance(error, MemoryError):
            return cls.saying(
                "There is not enough memory. Reduce the table with GROUP BY, and audit that with --count."
            )
        if isinstance(error, OSError) and error.strerror:
            return cls.saying(f"A file or stream could not be used: {error.strerror}.")
        if os.environ.get("GROUPAUDIT_DEBUG"):
            raise error
        detail = type(error).__name__
        if not redact:
            detail += f": {error}"
        return cls.saying(
            f"Internal error, so nothing was concluded ({detail}). GROUPAUDIT_DEBUG=1 shows where; please report it."
        )

    def to_dict(self) -> dict[str, Any]:
        """Give the JSON report."""
        return {
            "schema_version": SCHEMA_VERSION,
            "verdict": self.verdict,
            "error": {"message": self.whole_message, "commands": list(self.commands)},
            "findings": [],
            "splits": [],
        }

    def __bool__(self) -> bool:
        """A failure is false, as the report of a failed audit is."""
        return False
