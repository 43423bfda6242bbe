"""`check`: audit a split."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import TYPE_CHECKING

from groupaudit.build.layout import Layout
from groupaudit.commands.audit import audit, check_ignorable
from groupaudit.commands.loading import Loaded, as_shown, load
from groupaudit.errors import AuditError
from groupaudit.infer.columns.draft import Draft, draft_layout
from groupaudit.model.dataset import Dataset
from groupaudit.model.deferred import Deferred
from groupaudit.model.findings import Finding
from groupaudit.model.questions import Question
from groupaudit.output.audits import Audits
from groupaudit.output.destinations import is_report, refuse_reports_over_inputs, withdraw_earlier_reports
from groupaudit.output.files import is_same_file, write_text
from groupaudit.output.report import Report
from groupaudit.progress import counting
from groupaudit.spec.amending import amended_spec
from groupaudit.spec.audit import AuditSpec, Inputs
from groupaudit.spec.config import outline
from groupaudit.spec.options import Settings
from groupaudit.spec.words import command_as_given

if TYPE_CHECKING:
    from groupaudit.output.offenders import OffenderLines


def check(spec: AuditSpec) -> Report:
    make_way_for(spec.reports, spec.inputs, spec.written)
    report = judge(spec)
    write_reports(spec.reports, report)
    return report


def make_way_for(reports: Sequence[tuple[str, str]], stated: Inputs, settings: Settings) -> list[str]:
    """Refuse a report that would replace an input of any audit, and withdraw earlier ones. Return those inputs."""
    if not reports:
        return []
    baseline = settings.baseline
    config = settings.config_in_force
    if baseline and any(is_same_file(path, baseline) for _, path in reports):
        raise AuditError(
            f"{baseline} is the baseline, and inputs are never overwritten",
            "Write the list to another path, look it over, and then move it into place.",
        )
    inputs = [*stated.typed_paths, *filter(None, [settings.lock, baseline, config])]
    if config:
        inputs += outline(config).possible_inputs
    refuse_reports_over_inputs(reports, inputs)
    withdraw_earlier_reports(reports, inputs)
    return inputs


def judge(spec: AuditSpec) -> Report:
    """Audit the split, and write nothing."""
    policy = spec.policy
    settings = spec.written
    check_ignorable(policy.ignore)
    if policy.redact and any(format == "csv" for format, _ in spec.reports):
        raise AuditError("The csv report lists ids and identities, which --redact forbids", "Drop one of the two.")
    known = None
    if spec.claim.baseline:
        from groupaudit.commands.baseline import read_baseline

        known = read_baseline(spec.claim.baseline, settings)

    with _step("reading the inputs", settings):
        draft, (layout, data) = _load_or_ask(spec._replace(reports=[*spec.reports, *_kept_reports(settings)]))
    if known is not None:
        data = known.applied_to(data)
    shown = as_shown(data, policy)
    lock_changes = None
    if policy.lock:
        from groupaudit.commands.lock import compare_with_lock

        lock_changes = compare_with_lock(policy.lock, draft, layout, data, shown)

    with _step(f"judging {data.rows:,} rows", settings):
        report = audit(data, shown=shown, strict=policy.strict, ignore=policy.ignore, lock_changes=lock_changes)
    report.name = settings.audit
    report.origin = report.origin._replace(command=command_as_given("check", settings))
    if not policy.redact:
        report.listing = Deferred(partial(_list_offenders, layout, data, report.findings, strict=policy.strict))
    return report


def _load_or_ask(spec: AuditSpec) -> tuple[Draft, Loaded]:
    """Load the data if its reading is sure. Otherwise give the question the commands that `inspect` would offer."""
    try:
        draft = draft_layout(spec)
        return draft, load(draft)
    except Question as question:
        from groupaudit.commands.inspect import commands_that_settle

        if question.is_sure:
            return _load_or_ask(amended_spec(spec, question.answers[0]))
        question.commands = commands_that_settle(spec)
        raise


def write_reports(reports: Sequence[tuple[str, str]], result: Report | Audits) -> None:
    for format, path in reports:
        with counting(f"writing the {format} report", total=0):
            if format == "csv":
                from groupaudit.output import csv

                csv.write(path, result)
            else:
                write_text(path, result.render(format))


def _step(doing: str, settings: Settings) -> AbstractContextManager[object]:
    if settings.audit:
        doing = f"audit {settings.audit}: {doing}"
    return counting(doing, total=0)


def _kept_reports(settings: Settings) -> list[tuple[str, str]]:
    """List the baseline, and the reports of the other audits. In an input folder they must not be read as data."""
    kept = []
    if settings.baseline:
        kept.append(("csv", settings.baseline))
    if settings.audit:
        for report in outline(settings.config_in_force).reports_of(None):
            format, _, path = report.partition("=")
            if is_report(path):
                kept.append((format, path))
    return kept


def _list_offenders(layout: Layout, data: Dataset, findings: list[Finding], *, strict: bool) -> "list[OffenderLines]":
    from groupaudit.build.places import find_places
    from groupaudit.output.offenders import list_offenders

    return list_offenders(data, findings, find_places(data, layout.store.stacks), strict=strict)
