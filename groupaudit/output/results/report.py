"""What `check` returns: the report of one audit, or those of all the audits of a config."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import KW_ONLY, field
from itertools import compress, zip_longest
from typing import TYPE_CHECKING, NamedTuple

from groupaudit.errors import AuditError, ViolationError
from groupaudit.model.dataset import BaselineUse
from groupaudit.model.findings import (
    NOT_PROVED,
    SCHEMA_VERSION,
    Check,
    Deferred,
    Finding,
    Fix,
    HeldOut,
    LeakingBlock,
    SplitCounts,
    Status,
    rows_left_out,
)
from groupaudit.model.interpretation import Interpretation
from groupaudit.model.names import ByName, without_repeats
from groupaudit.output.document import (
    ALL_COLUMNS,
    Document,
    Grid,
    Section,
    Span,
    Text,
    abridged,
    command,
    paragraph,
    soft,
)
from groupaudit.output.result import BADGES, Failure, Result, Verdict, plain_fields, rendered
from groupaudit.output.results.counts import counts
from groupaudit.output.results.facts import (
    MOST_SIDES,
    Fact,
    assumptions,
    facts_table,
    input_facts,
    joined,
    names,
    not_checked,
)
from groupaudit.spec.options import REPORT_FORMATS
from groupaudit.wording import counted, percent, shortened

if TYPE_CHECKING:
    import pandas as pd

    from groupaudit.output.results.offenders import OffenderLines, OffenderTable


_NOT_IN_JSON = ("arguments", "side_arguments", "typed_paths", "recognised_keys", "doubted_keys")
"""The fields of the interpretation that serve only to word commands and messages."""
_ENDINGS: dict[Verdict, str] = {"pass": "passed", "fail": "failed", "error": "could not run"}
_PASS = Span("pass", "pass")
_FAIL = Span("FAIL", "error")
_MOST_OTHER_SPLITS = 3
_LEAST_LOOKUP_GAIN = 0.005
"""Memorising identities is worth a mention if it lowers the error by more than this."""
_MOST_PAIRS = 4


class ShownFinding(NamedTuple):
    """A finding as people are shown it, with long values cut short and commands whole."""

    finding: Finding
    where: str
    """The splits that the finding is in. It is empty if the audit has only one."""
    left_out: str = ""
    """How many of its rows the examples do not show, and how to get them."""

    def section(self, *, with_fix: bool = True) -> Section:
        finding = self.finding
        title = Span(f"{finding.severity}[{finding.rule}]", finding.severity)
        fix = _fix(finding.remedy) if finding.remedy and with_fix else []
        details = (self.where, _worst_pairs(finding), _examples(finding), self.left_out)
        return Section(title, abridged(finding.message), *details, *fix, runs_in=True)


def _recurring(findings: Iterable[Finding]) -> Iterable[list[Finding]]:
    """Gather each finding with its like in other splits. Two of one split are never gathered."""
    earlier: Counter[object] = Counter()
    by_kind = defaultdict(list)
    for finding in findings:
        waiver = finding.message if finding.severity == "waived" else ""
        kind = (finding.rule, finding.key, finding.severity, waiver)
        by_kind[kind, earlier[kind, finding.split]].append(finding)
        earlier[kind, finding.split] += 1
    return by_kind.values()


def _worst_pairs(finding: Finding) -> str:
    """Name the pairs of sides that share the most. A lone pair is left to the message."""
    phrases = [f"{' and '.join(map(shortened, pair.sides))} share {pair.identities:,}" for pair in finding.pairs]
    if len(phrases) > _MOST_PAIRS:
        phrases[_MOST_PAIRS:] = ["..."]
    return "; ".join(phrases) if len(phrases) > 1 else ""


def _examples(finding: Finding) -> Grid:
    """Give a row for each example, less the columns that none of them fills."""
    header = ["where", "row id", "side", shortened(finding.key or "value"), "note"]
    rows = []
    for example in finding.examples:
        values = [shortened(value or "") for value in (example.id, example.side, example.identity)]
        rows.append([abridged(str(example.place)), *values, abridged(example.note or "")])
    is_filled = list(map(any, zip(*rows, strict=True)))
    header, *rows = [list(compress(row, is_filled)) for row in [header, *rows]]
    return Grid(header, rows, left=ALL_COLUMNS, kind="examples")


def _fix(fix: Fix) -> list[Text]:
    lead = Span("fix:", "strong")
    if not fix.command:
        return [[lead, f" {abridged(fix.advice)}"]]
    return [[lead, f" {abridged(fix.advice)}:"], command(fix.command_line)]


class Audited(Result):
    """What one audit and several have in common. It is false on a leak, so that `assert check(...)` cannot pass."""

    formats = REPORT_FORMATS
    _: KW_ONLY
    made_at: float = field(default_factory=time.time)
    """The time of the audit, in seconds from the start of 1970."""
    command: str = ""
    """The command that has the same options. It is empty for the audit of a split that another command made."""

    if TYPE_CHECKING:  # each subclass has these, and a real property would hide a field

        @property
        def findings(self) -> list[Finding]: ...
        @property
        def verdict(self) -> Verdict: ...

    @property
    def passed(self) -> bool:
        return self.verdict == "pass"

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "warning"]

    @property
    def badge(self) -> Span:
        return BADGES[self.verdict]

    @property
    def not_proved(self) -> str:
        """What a pass does not prove, if this is one."""
        return NOT_PROVED if self.passed else ""

    def raise_for_violations(self) -> None:
        """Raise AuditError if an audit could not run, or else ViolationError if one failed, with the whole report."""
        if self.verdict == "error":
            raise AuditError(f"Not every audit could run.\n\n{str(self).strip()}")
        if not self.passed:
            raise ViolationError(f"The split does not hold its claim.\n\n{self}")

    def offenders(self) -> "pd.DataFrame":
        """Give every offending row of every finding: the table that `--report csv` writes, with no cell escaped."""
        return self.offender_table().to_pandas()

    def offender_table(self) -> "OffenderTable":
        """List the offending rows of every audit, after a line for each that could not run."""
        from groupaudit.output.results.offenders import LINES_OF_FAILED_AUDIT, offender_table

        lines = {}
        for audit in sorted(each_audit(self), key=lambda audit: audit.verdict != "error"):
            lines[audit.name or ""] = audit.offender_lines() if isinstance(audit, Report) else LINES_OF_FAILED_AUDIT
        return offender_table(lines)

    def __bool__(self) -> bool:
        return self.passed


class Report(Audited):
    """What an audit found. It is true if the audit passed, and can be pickled, as to come back from a worker."""

    interpretation: Interpretation
    """How the files and options were understood."""
    splits: list[SplitCounts]
    """The counts of each split."""
    findings: list[Finding]
    """The errors, then the warnings, then what was waived."""
    checks: list[Check]
    """The errors that were looked for."""
    statuses: list[Status]
    """A line for each key and each other part of the claim, passing ones too."""
    held_out: list[HeldOut]
    """How often each key's identities are held out, if several splits hold rows out."""
    ignored: list[str]
    """The warnings that fired and that `ignore` silenced."""
    supported: list[str]
    """The options for a narrower claim that holds, if the recognised one does not."""
    strict: bool
    """True if a warning fails the audit."""
    baseline: BaselineUse | None
    """What the baseline waived, if one was given."""
    find_fingerprint: Deferred[str]
    find_leaking_block: Deferred[LeakingBlock | None]
    """Gives the surroundings of the first identity overlap, for a drawing."""
    listing: "Deferred[list[OffenderLines]] | None" = None
    """Lists the offending rows. It is None if they may not be shown, or are in no file yet."""
    name: str | None = None
    """The name of the config's [[audit]] table, if one was in force."""

    @property
    def verdict(self) -> Verdict:
        return "fail" if any(finding.fails_audit(strict=self.strict) for finding in self.findings) else "pass"

    @property
    def fingerprint(self) -> str:
        """A digest of the rows, sides, identities and labels: the one that `lock` prints. Worked out on first use."""
        return self.find_fingerprint()

    def offender_lines(self) -> "list[OffenderLines]":
        if self.listing is None:
            raise AuditError("Only `check` lists the offending rows, and not under --redact")
        return self.listing()

    def to_dict(self) -> ByName:
        name = {} if self.name is None else {"name": self.name}
        fields = {
            "schema_version": SCHEMA_VERSION,
            "verdict": self.verdict,
            **name,
            "findings": self.findings,
            "splits": self.splits,
            "held_out": self.held_out,
            **self.interpretation._asdict(),
            "supported": self.supported,
            "ignored": self.ignored,
            "strict": self.strict,
            "baseline": self.baseline,
            "left_out": {"rows": sum(map(rows_left_out, self.findings)), "how": self._how_to_list_rows()},
            "not_proved": NOT_PROVED,
        }
        return plain_fields(fields, without=_NOT_IN_JSON)

    def document(self) -> Document:
        yield facts_table(self.facts())
        yield from counts(self.splits, self.errors)
        yield self.status_section()
        yield from self.finding_sections()
        yield self.narrower_claim
        yield paragraph([self.badge, f"  {self.tally}"], soft(self.not_proved))

    def _repr_html_(self) -> str:
        return rendered(self, "notebook")

    @property
    def tally(self) -> str:
        """How many errors, warnings and waivers there are."""
        tally = f"{counted(len(self.errors), 'error')}, {counted(len(self.warnings), 'warning')}"
        waived = sum(finding.identities for finding in self.findings if finding.severity == "waived")
        if waived:
            tally += f", {waived:,} waived"
        if not self.passed and not self.errors:
            tally += " (--strict)"
        return tally

    @property
    def in_brief(self) -> str:
        """The tally, and the rules that fired."""
        rules = ", ".join(without_repeats(finding.rule for finding in self.findings))
        return f"{self.tally} ({rules})" if rules else self.tally

    @property
    def narrower_claim(self) -> str:
        """A sentence on the narrower claim that holds, if any. Its options are to be typed, so they are never cut."""
        options = " ".join(self.supported)
        return options and f"The split does support a narrower claim. If that is the one you mean, add: {options}"

    def facts(self) -> list[Fact]:
        """Say what was audited and what was not."""
        read = self.interpretation
        config, recognised, *notes = assumptions(read)
        return [
            ("audit", shortened(self.name or "")),
            *input_facts(read),
            config,
            ("claim", joined(read.claim)),
            ("may overlap", joined(read.allowances)),
            recognised,
            ("not checked", not_checked(read)),
            ("ignored", ", ".join(self.ignored)),
            *notes,
        ]

    def status_section(self) -> Section:
        """Give a line to each part of the claim, and say how often identities are held out."""
        statuses = list(self.statuses)
        if self.baseline:
            statuses.append(Status(True, "baseline", abridged(self.baseline.sentence)))
        rows: list[list[Text]] = [
            [_PASS if passed else _FAIL, shortened(subject), detail] for passed, subject, detail in statuses
        ]
        held_out = [
            soft(f"{shortened(key)} held out never: {never:,}, once: {once:,}, more often: {more_often:,}")
            for key, never, once, more_often in self.held_out
        ]
        return paragraph(Grid([], rows, kind="statuses"), *held_out)

    def shown_findings(self) -> list[ShownFinding]:
        """Give each kind of finding once, with the splits that it is in. The baseline's have a status line instead."""
        shown = []
        for first, *others in _recurring(finding for finding in self.findings if not finding.in_baseline):
            where = self.in_split(first.split).lstrip()
            rows = rows_left_out(first) + sum(other.rows for other in others)
            amount = counted(rows, "more row" if first.examples else "row")
            if others:
                where += f", and likewise in {names((str(other.split) for other in others), _MOST_OTHER_SPLITS)}"
                amount += " over these splits"
            left_out = f"{amount}: {self._how_to_list_rows()}" if rows and first.severity != "waived" else ""
            shown.append(ShownFinding(first, where, left_out))
        return shown

    def finding_sections(self) -> list[Section]:
        """Give the findings, and what memorising would earn. Of several in a row with one fix, the last gives it."""
        findings = self.shown_findings()
        next_fixes = [shown.finding.remedy for shown in findings[1:]]
        sections = [
            shown.section(with_fix=shown.finding.remedy != fix) for shown, fix in zip_longest(findings, next_fixes)
        ]
        return [*sections, self._memorising()]

    def in_split(self, name: str | None) -> str:
        """Return ` in NAME` to end a phrase with, or nothing if there is only one split."""
        return f" in {shortened(name)}" if name and len(self.splits) > 1 else ""

    def _memorising(self) -> Section:
        """Say what memorising identities would earn, if it would beat guessing the commonest label."""
        split = self.splits[0]
        lines = [
            f"{shortened(lookup.key)} on {shortened(lookup.side)}: {percent(lookup.error)} error, "
            f"against {percent(lookup.majority_error)} for the commonest label"
            for lookup in split.lookup
            if lookup.error < lookup.majority_error - _LEAST_LOOKUP_GAIN
        ]
        where = self.in_split(split.name)
        title = f"An illustration, not your model's score: a rule that only memorises identities{where} gets"
        return Section(title, *lines[:MOST_SIDES])

    def _how_to_list_rows(self) -> str:
        how = "--report csv=PATH lists them all"
        return how if self.listing else f"without --redact, {how}"


class Audits(Audited):
    """What each audit of a config found. It is true only if every one of them ran and passed.

    `audits["voice"]` is the Report of one audit. If that audit could not run, it raises AuditError.
    """

    results: dict[str, Report | Failure]
    """Each audit's report, or the reason why it has none, in the order of the config."""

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
    def verdict(self) -> Verdict:
        """The worst of the audits' verdicts."""
        if self.failures:
            return "error"
        return "pass" if all(self.results.values()) else "fail"

    @property
    def tally(self) -> str:
        """How the audits ended, as in "3 audits: 2 passed, 1 failed"."""
        verdicts = Counter(result.verdict for result in self.results.values())
        endings = [f"{verdicts[verdict]:,} {ending}" for verdict, ending in _ENDINGS.items() if verdicts[verdict]]
        return f"{counted(len(self.results), 'audit')}: {', '.join(endings)}"

    def to_dict(self) -> ByName:
        audits = [{"name": name, **result.to_dict()} for name, result in self.results.items()]
        return {"schema_version": SCHEMA_VERSION, "verdict": self.verdict, "audits": audits}

    def document(self) -> Document:
        """Give the report of each audit that did not pass under a heading, and then a line for every audit."""
        for name, result in self.results.items():
            if not result:
                yield Span(f"===== {name} =====", "strong")
                yield from result.document()
        yield Span("===== all audits =====", "strong")
        yield self.overview()
        yield paragraph([self.badge, f"  {self.tally}"], soft(self.not_proved))

    def overview(self) -> Grid:
        """Give each audit a line, the worst first."""
        return Grid([], [[Span(own.name or "", "link"), BADGES[own.verdict], own.in_brief] for own in each_audit(self)])


def each_audit(result: Audited | Failure) -> list[Report | Failure]:
    """List the audits that a run of `check` made, with those that passed last. One audit is a list of one."""
    if isinstance(result, Audits):
        return sorted(result.results.values(), key=bool)
    assert isinstance(result, Report | Failure)
    return [result]
