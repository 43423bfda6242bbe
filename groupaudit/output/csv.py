"""The report for a spreadsheet: every offending row of every finding."""

from groupaudit.formats import offender_list
from groupaudit.output.audits import Audits
from groupaudit.output.failure import Failure
from groupaudit.output.report import Report

MARK = rb'\A(\xef\xbb\xbf)?("?rule"?[,;\t]"?severity"?[,;\t]"?split"?[,;\t].*checksum|could-not-audit\r?\n)'


def render(report: Report) -> str:
    return offender_list.write_list(*report.offender_table())


def render_audits(audits: Audits) -> str:
    return offender_list.write_list(*audits.offender_table())


def render_error(failure: Failure) -> str:
    return offender_list.write_failure(failure.message)
