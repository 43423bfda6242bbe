"""Send results and errors to the streams and files where they belong."""

import errno
import io
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, TextIO

import click

from groupaudit.cli.arguments import sketch
from groupaudit.errors import AuditError
from groupaudit.output import destinations
from groupaudit.output.failure import Failure
from groupaudit.output.renderers import renderer
from groupaudit.output.terminal import bold, choices, page, tint, visible
from groupaudit.spec.options import parse_reports

if TYPE_CHECKING:
    from groupaudit.output.result import Result


class Output:
    """The places that one run reports to. An error reaches the same places that a result would have."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self.redact = "--redact" in arguments
        self._arguments = arguments
        self._format = "text"
        self._reports: list[tuple[str, str]] = []
        self._is_directed = False
        self._has_used_stdout = False

    def direct(self, format: str, reports: Sequence[str]) -> None:
        """Take the format and the `--report` options, once they are settled and before any input is read."""
        self._reports = parse_reports(reports)
        self._format = format
        self._is_directed = True

    def deliver(self, result: "Result") -> None:
        """Print the result. Raise AuditError if it cannot be printed, so that no run passes with its report lost."""
        if self._step_summary:
            _append(self._step_summary, result.render("markdown"))
        if self._format == "text":
            self._print_report(result.to_text())
        else:
            self._print_report(result.render(self._format))

    def fail(self, failure: Failure) -> None:
        """Report a failure everywhere that can still be written to. Files come first, since a stream may block."""
        inputs = self._settle_for_a_sketch()
        with suppress(OSError):
            destinations.write_failure(self._reports, failure, inputs)
        if self._step_summary:
            with suppress(AuditError):
                _append(self._step_summary, renderer("markdown").render_error(failure))
        self.complain(failure, heading="error:" if failure.verdict == "error" else "failed:")
        if self._format != "text" and not self._has_used_stdout:
            with suppress(AuditError):
                self._print_report(renderer(self._format).render_error(failure))

    def complain(self, failure: Failure, *, heading: str = "error:", subject: str = "") -> None:
        message = f"{tint(heading, 'error')} {visible(subject + failure.message)}"
        with suppress(OSError):
            self._print(page([message], choices(failure.commands)), sys.stderr)

    def ask(self, commands: Mapping[str, str]) -> int:
        """Let the user at a terminal choose one of some commands. Return its position."""
        self._print(page([bold("Which claim should the gate hold the split to?")], choices(commands)), sys.stderr)
        try:
            return int(click.prompt("\nNumber", type=click.IntRange(1, len(commands)), err=True)) - 1
        except click.Abort:
            raise AuditError("No claim was chosen, so no gate was written") from None

    @property
    def _step_summary(self) -> str | None:
        """The file that GitHub shows on the page of a run."""
        return os.environ.get("GITHUB_STEP_SUMMARY") if self._format == "github" else None

    def _settle_for_a_sketch(self) -> list[str]:
        """Take the format and reports from the raw arguments, if they were never settled. Return possible inputs."""
        sketched = sketch(self._arguments)
        if self._is_directed:
            self._reports = list(dict.fromkeys([*self._reports, *sketched.reports]))  # with each audit's own
            return sketched.possible_inputs
        self._format = sketched.format
        self._reports = sketched.reports
        if sketched.has_config:
            return sketched.possible_inputs
        inputs = [*sketched.possible_inputs, destinations.ANY_FILE]  # a config that cannot be read may name any file
        if sketched.config_is_unreadable:
            inputs += [path for _, path in self._reports if destinations.might_be_baseline(path)]
        return inputs

    def _print_report(self, text: str) -> None:
        self._has_used_stdout = True
        try:
            self._print(text, sys.stdout)
        except BrokenPipeError:
            pass  # the reader has seen enough, and the verdict stands
        except OSError as error:
            raise AuditError(f"The report could not be printed: {error.strerror or error}") from error

    def _print(self, text: str, stream: TextIO | None) -> None:
        if stream is None:
            raise OSError(errno.EBADF, "the stream is closed")
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if self._format == "text" else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
        if os.environ.get("NO_COLOR"):
            text = click.unstyle(text)
        click.echo(text, stream, nl=False)


def _append(step_summary: str, markdown: str) -> None:
    try:
        with open(step_summary, "a", encoding="utf-8") as file:
            file.write(markdown)
    except OSError as error:
        raise AuditError(f"The step summary {step_summary} could not be written: {error.strerror or error}") from error
