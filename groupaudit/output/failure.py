"""A run that ended without a result."""

from typing import Literal, NamedTuple, Self

from groupaudit.errors import AuditError, ViolationError
from groupaudit.output.abridging import abridged

COULD_NOT_AUDIT = "COULD NOT AUDIT"
"""This stands where a report has PASSED or FAILED."""


class Failure(NamedTuple):
    message: str
    """The message for people, in which long values are cut short."""
    whole_message: str
    verdict: Literal["error", "fail"] = "error"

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
        return cls(message=message, whole_message=str(error))
