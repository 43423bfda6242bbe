"""What a format of the report provides, and how its module is found."""

from importlib import import_module
from typing import TYPE_CHECKING, Protocol, cast

from groupaudit.errors import AuditError
from groupaudit.spec.options import REPORT_FORMATS

if TYPE_CHECKING:
    from groupaudit.output.audits import Audits
    from groupaudit.output.failure import Failure
    from groupaudit.output.report import Report


class Renderer(Protocol):
    """What the module of a format provides."""

    MARK: bytes
    """A regular expression that is found near the start or the end of every file of this format, and in no data."""

    def render(self, report: "Report") -> str:
        """Return the report of an audit."""

    def render_audits(self, audits: "Audits") -> str:
        """Return the reports of a config's audits as one, in which each can be told from the others."""

    def render_error(self, failure: "Failure") -> str:
        """Return what stands in for the report when a run ends without one."""


def renderer(format: str) -> Renderer:
    """Import the module of a format."""
    if format not in REPORT_FORMATS:
        raise AuditError(f"There is no {format} format", f"Choose one of {', '.join(REPORT_FORMATS)}.")
    return cast(Renderer, import_module(f"groupaudit.output.{format}"))
