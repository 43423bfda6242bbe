"""The result of `check`."""

import time
from typing import TYPE_CHECKING, Any

from groupaudit.errors import AuditError, ViolationError
from groupaudit.model.baseline import BaselineUse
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
    rows_left_out,
)
from groupaudit.model.interpretation import Interpretation
from groupaudit.output.origin import Origin
from groupaudit.output.renderers import renderer
from groupaudit.output.result import Result

if TYPE_CHECKING:
    import pandas as pd

    from groupaudit.output.offenders import OffenderLines, OffenderTable

_NOT_IN_JSON = ("arguments", "side_arguments", "typed_paths", "recognised_keys", "doubted_keys")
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
        baseline: BaselineUse | None,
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
        self.baseline = baseline
        """What the baseline waived, if one was given."""
        self.name: str | None = None
        """The name of the config's [[audit]] table, if one was in force."""
        self.origin = Origin(time.time())
        """When, by which version and with which command the audit was made."""
        self.listing: Deferred[list[OffenderLines]] | None = None
        """Lists the offending rows. It is None if they may not be shown, or are in no file yet."""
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
        return not any(finding.fails_audit(strict=self.strict) for finding in self.findings)

    @property
    def fingerprint(self) -> str:
        """A digest of the rows, sides, identities and labels: the one that `lock` prints. Worked out on first use."""
        return self._fingerprint()

    @property
    def leaking_block(self) -> LeakingBlock | None:
        """The surroundings of the first identity overlap, for a drawing. Worked out on first use."""
        return self._leaking_block()

    @property
    def how_to_list_rows(self) -> str:
        how = "--report csv=PATH lists them all"
        return how if self.listing else f"without --redact, {how}"

    def raise_for_violations(self) -> None:
        """Raise ViolationError, with the whole report as its message, unless the audit passed."""
        if not self.passed:
            raise ViolationError(f"The split does not hold its claim.\n\n{self}")

    def offenders(self) -> "pd.DataFrame":
        """Give every offending row of every finding: the table that `--report csv` writes, with no cell escaped."""
        return self.offender_table().to_pandas()

    def offender_table(self) -> "OffenderTable":
        from groupaudit.output.offenders import offender_table

        return offender_table({self.name: self.offender_lines()})

    def offender_lines(self) -> "list[OffenderLines]":
        if self.listing is None:
            raise AuditError("Only `check` lists the offending rows, and not under --redact")
        return self.listing()

    def to_dict(self) -> dict[str, Any]:
        """Give the JSON report."""
        interpretation = plain(self.interpretation)
        name = {} if self.name is None else {"name": self.name}
        return {
            "schema_version": SCHEMA_VERSION,
            "verdict": "pass" if self.passed else "fail",
            **name,
            "findings": plain(self.findings),
            "splits": plain(self.splits),
            "held_out": plain(self.held_out),
            **{field: value for field, value in interpretation.items() if field not in _NOT_IN_JSON},
            "supported": self.supported,
            "ignored": self.ignored,
            "strict": self.strict,
            "baseline": plain(self.baseline),
            "left_out": {"rows": sum(map(rows_left_out, self.findings)), "how": self.how_to_list_rows},
            "not_proved": NOT_PROVED,
        }

    def to_text(self) -> str:
        return renderer("text").render(self)

    def render(self, format: str = "text") -> str:
        """Give the report in one of the formats of `--report`."""
        if format == "text":
            return str(self)  # without colour codes
        return renderer(format).render(self)

    def _repr_html_(self) -> str:
        from groupaudit.output.html import render_embedded

        return render_embedded(self)

    def __bool__(self) -> bool:
        """A report is false on a leak, so that `assert check(...)` cannot pass then."""
        return self.passed
