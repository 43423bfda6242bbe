"""`check` as the user calls it: one audit, or every [[audit]] of the config, whatever befalls one of them."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import replace

from groupaudit.commands.check import check, judge, make_way_for, write_reports
from groupaudit.commands.specs import spec_in_force
from groupaudit.output.audits import Audits
from groupaudit.output.destinations import write_failure
from groupaudit.output.failure import Failure
from groupaudit.output.origin import Origin
from groupaudit.output.report import Report
from groupaudit.spec.config import load_config, outline
from groupaudit.spec.options import OPTIONS, Settings, parse_reports
from groupaudit.spec.parse import parse_inputs
from groupaudit.spec.settle import settle
from groupaudit.spec.words import command_as_given


def check_as_given(given: Mapping[str, object], positions: Iterable[object] | None = None) -> Report | Audits:
    """`given` holds the flags or keywords, and `positions` is what Python callers pass as `splits=`."""
    settings = settle(given, OPTIONS, may_run_all=positions is None)
    if settings.runs_all:
        return _check_all(given, settings)
    with spec_in_force(settings, positions) as spec:
        return check(spec)


def _check_all(given: Mapping[str, object], shared: Settings) -> Audits:
    """The reports at the top of the config, or in flags, cover all audits. Those in an audit's table cover that one."""
    origin = _origin(shared)
    own_reports = {} if "report" in shared.set_by_flags else outline(shared.config_in_force).audit_reports
    every_report = [*shared.report, *(report for reports in own_reports.values() for report in reports)]
    inputs = make_way_for(parse_reports(every_report), parse_inputs(shared), shared)

    load_config(shared.config_in_force).refuse_unused_data()
    results: dict[str, Report | Failure] = {}
    for name in shared.audit_names:
        reports = parse_reports(own_reports.get(name, ()))
        result = _check_one({**given, "audit": name}, reports, shared)
        if isinstance(result, Failure):
            write_failure(reports, result, inputs)
        results[name] = result

    audits = Audits(results, origin)
    write_reports(parse_reports(shared.report), audits)
    return audits


def _origin(shared: Settings) -> Origin:
    """The flags apply to every audit, so their values are withheld if any audit asks for that."""
    tables = load_config(shared.config_in_force).audits.values()
    redact = shared.redact or any(table.get("redact") for table in tables)
    return Origin(time.time(), command=command_as_given("check", replace(shared, redact=redact)))


def _check_one(given: Mapping[str, object], own_reports: list[tuple[str, str]], shared: Settings) -> Report | Failure:
    redact = shared.redact
    try:
        settings = settle(given, OPTIONS)
        redact = settings.redact
        with spec_in_force(settings) as spec:
            shared_reports = parse_reports(shared.report)
            report = judge(spec._replace(reports=[*shared_reports, *own_reports]))
            _work_out_for({shared.format, *(format for format, _ in shared_reports)}, report)
            write_reports(own_reports, report)
    except Exception as error:
        return Failure.explaining(error, redact=redact)
    return report


def _work_out_for(formats: set[str], report: Report) -> None:
    """Do now what these formats would do while all audits are rendered, when an error would cost the others too."""
    if "csv" in formats:
        report.offender_lines()
    if formats & {"markdown", "html", "github"}:
        report.fingerprint  # noqa: B018
