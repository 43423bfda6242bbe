"""Where results and errors go."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, TextIO

import click

from groupaudit.errors import AuditError
from groupaudit.files import refuse_overwrite, write_text
from groupaudit.options import FORMATS

if TYPE_CHECKING:
    from groupaudit.report.result import Result


class Output:
    """Learns where reports belong as early as it can, so that an error reaches the same places."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self.format, self.reports, self.redact = "text", list[tuple[str, str]](), "--redact" in arguments
        self.inputs = list[str]()
        # A usage error stops click before it has parsed these.
        words = [word for each in arguments for word in (each.split("=", 1) if each.startswith("--") else [each])]
        for flag, value in zip(words, words[1:], strict=False):  # noqa: RUF007
            if flag in ("-f", "--format") and value in FORMATS:
                self.format = value
            elif flag == "--report":
                with suppress(AuditError):
                    self.reports.append(_parse_report(value))

    def direct(self, format: str, reports: Sequence[str]) -> None:
        self.format, self.reports = format, list(map(_parse_report, reports))
        if len({os.path.realpath(path) for _, path in self.reports}) < len(self.reports):
            raise AuditError("Two reports have one path", "Give each --report its own.")

    def deliver(self, result: "Result") -> None:
        for format, path in self.reports:
            refuse_overwrite(path, self.inputs, force=True)
            write_text(path, result.render(format))
        self._summarise(lambda: result.render("markdown"))
        self._print(result.to_text() if self.format == "text" else result.render(self.format), sys.stdout)

    def fail(self, message: str, *, verdict: str = "error") -> None:
        from groupaudit.report.terminal import tint, visible
        from groupaudit.report.verdict import render_error

        self._print(f"{tint('error:' if verdict == 'error' else 'failed:', 'error')} {visible(message)}\n", sys.stderr)
        for format, path in self.reports:
            with suppress(AuditError):
                if _is_replaceable(path):
                    write_text(path, render_error(format, message, verdict))
        if self.format != "text":
            with suppress(OSError):
                self._print(render_error(self.format, message, verdict), sys.stdout)
                self._summarise(lambda: render_error("markdown", message))

    def _summarise(self, markdown: Callable[[], str]) -> None:
        if self.format == "github" and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
            with open(summary, "a", encoding="utf-8") as file:
                file.write(markdown())

    def _print(self, text: str, stream: TextIO) -> None:
        with suppress(AttributeError):
            stream.reconfigure(errors="backslashreplace", encoding=None if self.format == "text" else "utf-8")  # type: ignore[attr-defined]
        with suppress(BrokenPipeError):  # the reader has seen enough, and the verdict stands
            click.echo(text, stream, nl=False, color=False if os.environ.get("NO_COLOR") else None)


def _parse_report(spec: str) -> tuple[str, str]:
    format, _, path = spec.partition("=")
    if format not in FORMATS or not path:
        raise AuditError(f"--report {spec} is not FORMAT=PATH", f"FORMAT is one of {', '.join(FORMATS)}.")
    return format, path


def _is_replaceable(path: str) -> bool:
    """After an error the inputs are not known for sure, so only an empty file or an earlier report may be replaced."""
    try:
        with open(path, "rb") as file:
            text = file.read(1 << 26)
    except OSError:
        return True
    marks = (b'"verdict": "', b'name="groupaudit"', b"groupaudit: ", b"PASSED  ", b"FAILED  ", b"COULD NOT AUDIT")
    return not text or any(mark in text for mark in marks)


@contextmanager
def progress(doing: str) -> Iterator[None]:
    """Show that work goes on, once a terminal has waited a second."""
    if not sys.stderr.isatty():
        yield
        return
    done = threading.Event()

    def show() -> None:
        if not done.wait(1):
            from rich.console import Console
            from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

            with Progress(
                SpinnerColumn("line"), doing, TimeElapsedColumn(), console=Console(stderr=True), transient=True
            ) as bar:
                bar.add_task("")
                done.wait()

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
