"""The files that `--report` names. No report replaces an input, and no earlier report outlives a failed run.

`inputs` is always whatever may name an input, as the user wrote it: a file, a folder, a pattern, `NAME=PATH`,
`PATH:COLUMN`, or `-` for a stream that could have come from any file.
"""

import os
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from glob import glob
from pathlib import PurePath

from groupaudit.errors import AuditError
from groupaudit.formats.writing.files import is_same_file, write_text
from groupaudit.output.result import Failure
from groupaudit.spec.paths import readings

Reports = Sequence[tuple[str, str]]
"""The format and the path of each report."""

ANY_FILE = "-"
"""Among the inputs, this says that the data may come from a file that is not named."""

_MARKS = {
    "text": rb"\n\n(PASSED|FAILED|COULD NOT AUDIT)  [\d,]+ (errors?,|audits?:) |\ACOULD NOT AUDIT  ",
    "json": rb'\A\{\s+"schema_version": \d+,\s+"verdict": ',
    "markdown": rb"\A## groupaudit: ",
    "junit": rb'\A<\?xml [^>]*>\s+<testsuites name="groupaudit"',
    "github": rb"\ngroupaudit: ((PASSED|FAILED|COULD NOT AUDIT)  [\d,]+ (errors?,|audits?:) "
    rb"|COULD NOT AUDIT\r?\n)",
    "html": rb"\A<!doctype html>[\s\S]*?<title>groupaudit: ",
    "csv": rb'\A(\xef\xbb\xbf)?("?rule"?[,;\t]"?severity"?[,;\t]"?split"?[,;\t].*checksum|could-not-audit\r?\n)',
}
"""For each format, a regular expression that is found near the start or the end of every report, and in no data."""
_END_BYTES = 4096
"""The mark of a report is within this many bytes of its start or its end."""


def make_way_for(reports: Reports, inputs: Collection[str]) -> None:
    """Refuse a report that might replace an input. Withdraw earlier ones now, since a run may be killed later."""
    for _, path in reports:
        if _might_be_input(path, inputs):
            raise AuditError(
                f"{path} may be an input, and inputs are never overwritten", "Choose another path for the report."
            )
    earlier = [(format, path) for format, path in reports if is_report(path)]
    write_failure(earlier, Failure.saying("The audit did not finish."), inputs)


def write_failure(reports: Reports, failure: Failure, inputs: Collection[str]) -> None:
    """Write the failure in the place of each report, except where an input might be. This never raises AuditError."""
    for format, path in reports:
        try:
            if not _might_be_input(path, inputs):
                write_text(path, failure.render(format))
        except AuditError:
            if is_report(path):
                _discard(path)


def is_report(path: str) -> bool:
    """Say whether the file holds a report that `check` wrote, in any format."""
    sample = _sample(path)
    return bool(sample) and any(re.search(mark, sample) for mark in _MARKS.values())


def might_be_baseline(path: str) -> bool:
    """Say whether the file is a csv report that lists any rows."""
    headings, _, rows = _sample(path).partition(b"\n")
    return b"checksum" in headings and bool(rows.strip())


def _sample(path: str) -> bytes:
    """Give the start and the end of a file, or nothing if there is no file to read."""
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            start = file.read(_END_BYTES)
            file.seek(max(os.path.getsize(path) - _END_BYTES, len(start)))
            return start + file.read()
    return b""


def _might_be_input(path: str, inputs: Collection[str]) -> bool:
    """Say whether the inputs name this file, or could take it in.

    A folder or a pattern does not take in an earlier report, or a file that has nothing to lose.
    """
    target = os.path.realpath(path)
    places = {place for written in inputs for place in readings(written) if place and "\0" not in place}
    if any(os.path.realpath(place) == target or is_same_file(place, target) for place in places):
        return True
    if not os.path.isfile(target) or os.path.getsize(target) == 0 or is_report(target):
        return False
    may_be_config = path.endswith(".toml") or target.endswith(".toml")
    if may_be_config or ANY_FILE in inputs:
        return True
    return any(_leads_to(match, target) for place in places for match in {place, *glob(place, recursive=True)})


def _leads_to(place: str, target: str) -> bool:
    """Say whether `place` is the target, or a folder that holds it, or a folder with a link to either."""
    waiting = [place]
    visited: set[str] = set()
    while waiting:
        real = os.path.realpath(waiting.pop())
        if PurePath(target).is_relative_to(real):
            return True
        if real not in visited:
            visited.add(real)
            with suppress(OSError), os.scandir(real) as entries:
                waiting += (entry.path for entry in entries if entry.is_symlink() or entry.is_dir())
    return False


def _discard(path: str) -> None:
    """Empty the file, which needs no room on the disk and keeps its permissions. Failing that, remove it."""
    try:
        os.truncate(path, 0)
    except OSError:
        with suppress(OSError):
            os.remove(path)
