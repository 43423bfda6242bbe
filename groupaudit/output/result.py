"""What every command returns, how it finds its formats, and what stands in for it when a run fails."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import ClassVar, Literal, Self, dataclass_transform

from groupaudit.errors import AuditError
from groupaudit.model.findings import SCHEMA_VERSION, plain
from groupaudit.model.names import ByName
from groupaudit.output.document import Banner, Block, Document, Span, abridged
from groupaudit.spec.options import REPORT_FORMATS

Verdict = Literal["pass", "fail", "error"]
BADGES = {"pass": Span("PASSED", "pass"), "fail": Span("FAILED", "error"), "error": Span("COULD NOT AUDIT", "unknown")}
"""How each verdict is shown."""


@dataclass_transform(eq_default=False)
class Result:
    """The result of a command. Every subclass is a dataclass, which prints as its report."""

    formats: ClassVar[Sequence[str]] = ("text", "json")

    def __init_subclass__(cls) -> None:
        dataclass(cls, repr=False, eq=False)

    def to_dict(self) -> ByName:
        """Return the fields that `--format json` prints."""
        raise NotImplementedError

    def document(self) -> Document:
        """Return what the result says to people."""
        raise NotImplementedError

    def page(self, format: str) -> Iterable[Block | Banner]:
        """Return what it says in Markdown or HTML."""
        return self.document()

    def render(self, format: str = "text") -> str:
        """Return the result in one of the formats that its command takes, with no colour codes."""
        from click import unstyle

        if format not in self.formats:
            raise AuditError(f"There is no {format} format", f"Choose one of {', '.join(self.formats)}.")
        text = rendered(self, format)
        return unstyle(text) if format == "text" else text

    def __repr__(self) -> str:
        return self.render()


def plain_fields(fields: Mapping[str, object], without: Collection[str] = ()) -> ByName:
    """Give each of some fields as JSON has it."""
    return {name: plain(value) for name, value in fields.items() if name not in without}


def rendered(result: Result, format: str) -> str:
    """Import the module of a format, and call its function `render`. Text comes with its colour codes."""
    return str(import_module(f"groupaudit.output.reports.{format}").render(result))


class Failure(Result):
    """A run, or one audit of several, that ended without a result. It is false, as the report of a failed audit is."""

    message: str
    """The message for people, in which long values are cut short."""
    whole_message: str
    verdict: Verdict = "error"
    commands: Mapping[str, str] = field(default_factory=dict)
    """Whole commands that settle it, each with what it takes to be so."""
    name: str | None = None
    """The name of its [[audit]] table, if it is one of several."""

    formats = REPORT_FORMATS
    in_brief = ""

    @classmethod
    def saying(cls, message: str, verdict: Verdict = "error") -> Self:
        return cls(abridged(message), message, verdict)

    @classmethod
    def explaining(cls, error: Exception, *, redact: bool) -> Self:
        """Say why nothing was concluded, and what to do. A remedy is never cut, since a command may stand there."""
        if isinstance(error, AuditError):
            message = str(error)
            for part in (error.cause, error.quoted):
                message = message.replace(part, abridged(part), 1)
            return cls(message, str(error), commands=error.commands)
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

    def to_dict(self) -> ByName:
        return {
            "schema_version": SCHEMA_VERSION,
            "verdict": self.verdict,
            "error": {"message": self.whole_message, "commands": list(self.commands)},
            "findings": [],
            "splits": [],
        }

    def document(self) -> Document:
        yield [BADGES["error"], f"  {self.message}"]

    def __bool__(self) -> bool:
        return False
