"""The report for scripts. It holds every value whole."""

from groupaudit.output.audits import Audits
from groupaudit.output.failure import Failure
from groupaudit.output.report import Report
from groupaudit.output.result import to_json

MARK = rb'\A\{\s+"schema_version": \d+,\s+"verdict": '


def render(report: Report) -> str:
    return to_json(report.to_dict())


def render_audits(audits: Audits) -> str:
    return to_json(audits.to_dict())


def render_error(failure: Failure) -> str:
    return to_json(failure.to_dict())
