"""The result of `check` under a config with [[audit]] tables."""

from typing import TYPE_CHECKING, Any, Literal

from groupaudit.errors import AuditError, ViolationError
from groupaudit.model.findings import SCHEMA_VERSION, Finding
from groupaudit.output.failure import COULD_NOT_AUDIT, Failure
from groupaudit.output.origin import Origin
from groupaudit.output.renderers import renderer
from groupaudit.output.report import Report
from groupaudit.output.result import Result
from groupaudit.wording import counted

if TYPE_CHECKING:
    import pandas as pd

    from groupaudit.output.offenders import OffenderLines, OffenderTable

Verdict = Literal["pass", "fail", "error"]
VERDICT_WORDS: dict[Verdict, str] = {"pass": "PASSED", "fail": "FAILED", "error": COULD_NOT_AUDIT}


class Audits(Result):
    """What each audit of a config found. It is true only if every one of them ran and passed.

    `audits["voice"]` is the Report of one audit. If that audit could not run, it raises AuditError.
    """

    def __init__(self, results: dict[str, Report | Failure], origin: Origin) -> None:
        self.results = results
        """Each audit's report, or the reason why it has none, in the order of the config."""
        self.origin = origin

    def __getitem__(self, name: str) -> Report:
        result = self.results[name]
        if isinstance(result, Failure):
            raise AuditError(f"Audit {name}: {result.whole_message.removesuffix('.')}")
        return result

    __iter__ = None  # or Python would try the numbers from 0 up as names

    @property
    def reports(self) -> dict[str, Report]:
        """The reports of the audits that ran."""
        return {name: result for name, result in self.results.items() if isinstance(result, Report)}

    @property
    def failures(self) -> dict[str, Failure]:
        """Why each of the others could not run."""
        return {name: result for name, result in self.results.items() if isinstance(result, Failure)}

    @property
    def findings(self) -> list[Finding]:
        """The findings of all audits. If one could not run this raises AuditError, since the list would mislead."""
        return [finding for name in self.results for finding in self[name].findings]

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "warning"]

    @property
    def verdict(self) -> Verdict:
        """The worst of the audits' verdicts."""
        if self.failures:
            return "error"
        return "pass" if all(self.reports.values()) else "fail"

    @property
    def passed(self) -> bool:
        return self.verdict == "pass"

    @property
    def tally(self) -> str:
        """How the audits ended, as in "3 audits: 2 passed, 1 failed"."""
        passed = sum(report.passed for report in self.reports.values())
        counts = {"passed": passed, "failed": len(self.reports) - passed, "could not run": len(self.failures)}
        endings = [f"{count:,} {ending}" for ending, count in counts.items() if count]
        return f"{counted(len(self.results), 'audit')}: {', '.join(endings)}"

    def verdict_of(self, name: str) -> Verdict:
        result = self.results[name]
        if isinstance(result, Failure):
            return "error"
        return "pass" if result.passed else "fail"

    def raise_for_violations(self) -> None:
        """Raise AuditError if an audit could not run, or else ViolationError if one failed."""
        if self.failures:
            raise AuditError(f"Not every audit could run.\n\n{str(self).strip()}")
        if not self.passed:
            raise ViolationError(f"A split does not hold its claim.\n\n{self}")

    def offenders(self) -> "pd.DataFrame":
        """Give every offending row of every audit: the table that `--report csv` writes."""
        return self.offender_table().to_pandas()

    def offender_table(self) -> "OffenderTable":
        from groupaudit.output.offenders import line_of_failed_audit, offender_table

        lines: dict[str | None, list[OffenderLines]] = {name: [line_of_failed_audit()] for name in self.failures}
        lines |= {name: report.offender_lines() for name, report in self.reports.items()}
        return offender_table(lines)

    def to_dict(self) -> dict[str, Any]:
        """Give the JSON report."""
        audits = [{"name": name, **result.to_dict()} for name, result in self.results.items()]
        return {"schema_version": SCHEMA_VERSION, "verdict": self.verdict, "audits": audits}

    def to_text(self) -> str:
        return renderer("text").render_audits(self)

    def render(self, format: str = "text") -> str:
        """Give the report in one of the formats of `--report`."""
        if format == "text":
            return str(self)  # without colour codes
        return renderer(format).render_audits(self)

    def __bool__(self) -> bool:
        return self.passed
