"""The report for a spreadsheet: every offending row of every finding."""

from groupaudit.formats.offender_list import encode_failure, encode_list
from groupaudit.formats.writing.files import atomically
from groupaudit.output.result import Failure
from groupaudit.output.results.report import Audited


def render(result: Audited | Failure) -> str:
    parts = encode_failure(result.message) if isinstance(result, Failure) else encode_list(*result.offender_table())
    return b"".join(part.data for part in parts).decode()


def write(path: str, result: Audited) -> None:
    """Write the bytes as they are. Text would be copied again, and Windows would change the line breaks in cells."""
    parts = encode_list(*result.offender_table())
    with atomically(path) as scratch, open(scratch, "wb") as file:
        file.writelines(part.data for part in parts)
