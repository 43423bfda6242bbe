"""`check`: audit a split, or run every [[audit]] of the config, whatever befalls one of them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

from groupaudit.commands import spec_in_force
from groupaudit.commands.audit import audit, check_ignorable
from groupaudit.commands.loading import Loaded, load
from groupaudit.errors import AuditError
from groupaudit.formats.writing.files import is_same_file, write_text
from groupaudit.infer.columns.draft import Draft, draft_layout
from groupaudit.model.findings import Deferred
from groupaudit.model.interpretation import Question
from groupaudit.output.destinations import Reports, is_report, make_way_for, write_failure
from groupaudit.output.result import Failure
from groupaudit.output.results.report import Audited, Audits, Report
from groupaudit.progress import counting
from groupaudit.spec.audit import AuditSpec, amended
from groupaudit.spec.config import load_config, outline
from groupaudit.spec.options import Settings, parse_reports
from groupaudit.spec.settle import settle
from groupaudit.spec.words import check_as_typed

if TYPE_CHECKING:
    from groupaudit.output.results.offenders import OffenderLines


def check_as_given(given: Mapping[str, object], positions: Iterable[object] | None = None) -> Report | Audits:
    """Run what the flags or keywords ask for. `positions` is what Python callers pass as `splits=`."""
    settings = settle(given, may_run_all=positions is None)
    if settings.audit_names and not settings.audit:
        return _check_all(given, settings)
    with spec_in_force(settings, positions) as spec:
        _prepare(spec.reports, settings)
        report = judge(spec)
        _write(spec.reports, report)
    return report


def judge(spec: AuditSpec) -> Report:
    """Audit the split, and write nothing."""
    check_ignorable(spec.ignore)
    if spec.redact and "csv" in dict(spec.reports):
        raise AuditError("The csv report lists ids and identities, which --redact forbids", "Drop one of the two.")

    subject = f"audit {spec.audit}: " if spec.audit else ""
    with counting(f"{subject}reading the inputs"):
        draft, (layout, data) = _load_or_ask(replace(spec, reports=[*spec.reports, *_kept_reports(spec)]))
    if spec.baseline:
        from groupaudit.commands.baseline import with_baseline

        data = with_baseline(data, spec.baseline, spec)
    lock_changes = None
    if spec.lock:
        from groupaudit.commands.lock import compare_with_lock, relock_command

        changes = compare_with_lock(spec.lock, draft, layout, data)
        command = relock_command(draft.spec) if changes else ()
        lock_changes = [change._replace(command=command) for change in changes]
    with counting(f"{subject}judging {data.rows:,} rows"):
        report = audit(data, spec, lock_changes)
    report.name = spec.audit
    report.command = check_as_typed(spec)
    findings = report.findings  # If the function below held the report, the cycle would keep the data in memory.

    def offender_lines() -> "list[OffenderLines]":
        from groupaudit.build.rows import find_places
        from groupaudit.output.results.offenders import list_offenders

        return list_offenders(data, findings, find_places(data, layout.stacks), strict=spec.strict)

    if not spec.redact:
        report.listing = Deferred(offender_lines)
    return report


def _load_or_ask(spec: AuditSpec) -> tuple[Draft, Loaded]:
    """Load the data if its reading is sure. Otherwise give the question the commands that `inspect` would offer."""
    try:
        draft = draft_layout(spec)
        return draft, load(draft)
    except Question as question:
        from groupaudit.commands.inspect import commands_that_settle

        if question.is_sure:
            return _load_or_ask(amended(spec, question.answers[0]))
        question.commands = commands_that_settle(spec)
        raise


def _check_all(given: Mapping[str, object], shared: Settings) -> Audits:
    """Run each audit. The reports at the top of the config, or in flags, cover all; those in a table cover that one."""
    config = load_config(shared.config_in_force)
    own_reports = {} if "report" in shared.set_by_flags else outline(config.path).audit_reports
    inputs = _prepare(parse_reports([*shared.report, *chain(*own_reports.values())]), shared)

    config.refuse_unused_data()
    results: dict[str, Report | Failure] = {}
    for name in shared.audit_names:
        reports = parse_reports(own_reports.get(name, ()))
        result = results[name] = _check_one({**given, "audit": name}, reports, shared)
        if isinstance(result, Failure):
            write_failure(reports, result, inputs)
            result.name = name

    # The flags apply to every audit, so their values are withheld if any audit asks for that.
    redact = shared.redact or any(table.get("redact") for table in config.audits.values())
    audits = Audits(results, command=check_as_typed(replace(shared, redact=redact)))
    _write(parse_reports(shared.report), audits)
    return audits


def _check_one(given: Mapping[str, object], own_reports: Reports, shared: Settings) -> Report | Failure:
    """Run one audit of several. What the shared reports need is worked out here, where an error costs only this one."""
    settings = shared
    try:
        settings = settle(given)
        with spec_in_force(settings) as spec:
            shared_reports = parse_reports(shared.report)
            report = judge(replace(spec, reports=[*shared_reports, *own_reports]))
            formats = {shared.format, *dict(shared_reports)}
            if "csv" in formats:
                report.offender_lines()
            if formats & {"markdown", "html"}:
                report.find_fingerprint()
            _write(own_reports, report)
    except Exception as error:
        return Failure.explaining(error, redact=settings.redact)
    return report


def _prepare(reports: Reports, settings: Settings) -> list[str]:
    """Refuse a report that would replace an input of any audit, and withdraw earlier ones. Return those inputs."""
    if not reports:
        return []
    config = settings.config_in_force
    if settings.baseline and any(is_same_file(path, settings.baseline) for _, path in reports):
        raise AuditError(
            f"{settings.baseline} is the baseline, and inputs are never overwritten",
            "Write the list to another path, look it over, and then move it into place.",
        )
    data = AuditSpec(manifest=settings.manifest, members=settings.members, aliases=settings.aliases)
    inputs = [*data.typed_paths, *filter(None, [settings.lock, settings.baseline, config])]
    if config:
        inputs += outline(config).possible_inputs
    make_way_for(reports, inputs)
    return inputs


def _write(reports: Reports, result: Audited) -> None:
    for format, path in reports:
        with counting(f"writing the {format} report"):
            if format == "csv":
                from groupaudit.output.reports import csv

                csv.write(path, result)
            else:
                write_text(path, result.render(format))


def _kept_reports(settings: Settings) -> Iterator[tuple[str, str]]:
    """List the reports of the other audits. In an input folder they must not be read as data."""
    if settings.audit:
        for report in outline(settings.config_in_force).reports_of(None):
            format, _, path = report.partition("=")
            if is_report(path):
                yield format, path
