"""Where results and errors go."""

import os
import re
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import click

from groupaudit.errors import AuditError
from groupaudit.output.files import write_text
from groupaudit.spec.config import outline
from groupaudit.spec.options import FORMATS, parse_reports

if TYPE_CHECKING:
    from groupaudit.output.result import Result


class Output:
    """Learns where reports belong as early as it can, so that an error reaches the same places."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self.format, self.reports, self.redact = "text", list[tuple[str, str]](), "--redact" in arguments
        self._arguments, self._directed = arguments, False

    def _find_places(self) -> list[str]:
        """Read the format and reports from the raw words, as a usage error leaves them. Returns all other words."""
        words = [word for each in self._arguments for word in re.split(r"^(--[\w-]+)=|^(-f|-m)(?=.)", each) if word]
        pairs = list(pairwise(["", *words]))
        config = (
            outline(next((value for flag, value in pairs if flag == "--config"), None)) if "check" in words[:1] else {}
        )
        formats = [value for flag, value in pairs if flag in ("-f", "--format")] or config.pop("format", [])
        configured = config.pop("report", [])
        if not self._directed:
            self.format = next((each for each in formats if each in FORMATS), "text")
            for spec in [value for flag, value in pairs if flag == "--report"] or configured:
                with suppress(AuditError):
                    self.reports += parse_reports([spec])
        return [*(value for flag, value in pairs if flag != "--report"), *chain(*config.values())]

    def direct(self, format: str, reports: Sequence[str]) -> None:
        self.format, self.reports = format, parse_reports(reports)
        self._directed = True

    def deliver(self, result: "Result") -> None:
        self._summarise(lambda: result.render("markdown"))
        self._print(result.to_text() if self.format == "text" else result.render(self.format), sys.stdout)

    def fail(self, message: str, *, verdict: str = "error") -> None:
        from groupaudit.output.report import render_error
        from groupaudit.output.terminal import tint, visible

        others = self._find_places()
        self._print(f"{tint('error:' if verdict == 'error' else 'failed:', 'error')} {visible(message)}\n", sys.stderr)
        for format, path in self.reports:
            with suppress(AuditError):
                if _is_report(path) or not _may_be_input(path, others):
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


def _may_be_input(path: str, words: list[str]) -> bool:
    """After an error the inputs are not known for sure, so any word that could name this file or its folder counts."""
    target = Path(path).resolve()
    named = {part for word in words for part in (word, word.partition("=")[2], word.rpartition(":")[0]) if part}
    roots = [Path(os.path.dirname(part.partition("*")[0]) if "*" in part else part).resolve() for part in named]
    return target.exists() and (target.suffix == ".toml" or any(map(target.is_relative_to, roots)))


def _is_report(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            return (
                re.search(
                    rb'"verdict": |name="groupaudit"|groupaudit: |\n(PASS|FAIL)ED  |^COULD NOT', file.read(1 << 20)
                )
                is not None
            )
    except OSError:
        return False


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
