"""The report for a spreadsheet: every offending row of every finding."""

from groupaudit.arrays.bridge import Bytes
from groupaudit.formats.offender_list import encode_failure, encode_list
from groupaudit.output.audits import Audits
from groupaudit.output.failure import Failure
from groupaudit.output.files import atomically
from groupaudit.output.report import Report

MARK = rb'\A(\xef\xbb\xbf)?("?rule"?[,;\t]"?severity"?[,;\t]"?split"?[,;\t].*checksum|could-not-audit\r?\n)'


def render(report: Report) -> str:
    return _as_text(encode_list(*report.offender_table()))


def render_audits(audits: Audits) -> str:
    return _as_text(encode_list(*audits.offender_table()))


def render_error(failure: Failure) -> str:
    return _as_text(encode_failure(failure.message))


def write(path: str, result: Report | Audits) -> None:
    """Write the bytes as they are. Text would be copied again, and Windows would change the line breaks in cells."""
    parts = encode_list(*result.offender_table())
    with atomically(path) as scratch, open(scratch, "wb") as file:
        file.writelines(part.data for part in parts)


def _as_text(parts: list[Bytes]) -> str:
    return b"".join(part.data for part in parts).decode()
