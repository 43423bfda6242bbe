"""The result of `check`."""

from typing import Any

from groupaudit.errors import ViolationError
from groupaudit.model.deferred import Deferred
from groupaudit.model.findings import (
    NOT_PROVED,
    SCHEMA_VERSION,
    Check,
    Finding,
    HeldOut,
    LeakingBlock,
    SplitCounts,
    Status,
    plain,
)
from groupaudit.model.interpretation import Interpretation
from groupaudit.output.renderers import renderer
from groupaudit.output.result import Result

_NOT_IN_JSON = ("arguments", "side_arguments", "typed_paths", "recognised_keys")
"""The fields of the interpretation that serve only to word commands and messages."""


class Report(Result):
    """What an audit found. It is true if the audit passed, and can be pickled, as to come back from a worker."""

    def __init__(
        self,
        *,
        interpretation: Interpretation,
        splits: list[SplitCounts],
        findings: list[Finding],
        checks: list[Check],
        statuses: list[Status],
        held_out: list[HeldOut],
        ignored: list[str],
        supported: list[str],
        strict: bool,
        fingerprint: Deferred[str],
        leaking_block: Deferred[LeakingBlock | None],
    ) -> None:
        self.interpretation = interpretation
        """How the files and options were understood."""
        self.splits = splits
        """The counts of each split."""
        self.findings = findings
        """The errors, then the warnings, then what was waived."""
        self.checks = checks
        """The errors that were looked for."""
        self.statuses = statuses
        """A line for each key and each other part of the claim, passing ones too."""
        self.held_out = held_out
        """How often each key's identities are held out, if several splits hold rows out."""
        self.ignored = ignored
        """The warnings that fired and that `ignore` silenced."""
        self.supported = supported
        """The options for a narrower claim that holds, if the recognised one does not."""
        self.strict = strict
        """True if a warning fails the audit."""
        self._fingerprint = fingerprint
        self._leaking_block = leaking_block

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "warning"]

    @property
    def passed(self) -> bool:
        if self.strict and self.warnings:
            return False
        return not self.errors

    @property
    def fingerprint(self) -> str:
        """A digest of the rows, sides, identities and labels: the one that `lock` prints. Worked out on first use."""
        return self._fingerprint()

    @property
    def leaking_block(self) -> LeakingBlock | None:
        """The surroundings of the first identity overlap, for a drawing. Worked out on first use."""
        return self._leaking_block()

    def raise_for_violations(self) -> None:
        """Raise ViolationError, with the whole report as its message, unless the audit passed."""
        if not self.passed:
            raise ViolationError(f"The split does not hold its claim.\n\n{self}")

    def to_dict(self) -> dict[str, Any]:
        """Give the JSON report."""
        interpretation = plain(self.interpretation)
        return {
            "schema_version": SCHEMA_VERSION,
            "verdict": "pass" if self.passed else "fail",
            "findings": plain(self.findings),
            "splits": plain(self.splits),
            "held_out": plain(self.held_out),
            **{name: value for name, value in interpretation.items() if name not in _NOT_IN_JSON},
            "supported": self.supported,
            "ignored": self.ignored,
            "strict": self.strict,
            "not_proved": NOT_PROVED,
        }

    def to_text(self) -> str:
        return renderer("text").render(self)

    def render(self, format: str = "text") -> str:
        """Give the report in one of the formats of `--format`."""
        if format == "text":
            return str(self)  # without colour codes
        return renderer(format).render(self)

    def _repr_html_(self) -> str:
        from groupaudit.output.html import render_embedded

        return render_embedded(self)

    def __bool__(self) -> bool:
        """A report is false on a leak, so that `assert check(...)` cannot pass then."""
        return self.passed
