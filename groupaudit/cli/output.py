"""Send results, errors and signs of progress to the streams and files where they belong."""

import io
import os
import re
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import pairwise
from typing import TextIO

import click

from groupaudit.errors import AuditError
from groupaudit.model.names import without_repeats
from groupaudit.output.destinations import ANY_FILE, might_be_baseline, write_failure
from groupaudit.output.document import Span, Text, choices, paragraph, visible
from groupaudit.output.reports.text import draw
from groupaudit.output.result import Failure, Result, rendered
from groupaudit.progress import current_step
from groupaudit.spec.config import Outline, outline
from groupaudit.spec.options import FORMATS, parse_reports

_SECONDS_BEFORE_SPINNER = 1
_SECONDS_BETWEEN_SPINNER_UPDATES = 0.2
_BAR_WIDTH = 20
_SECONDS_BEFORE_FIRST_LINE = 5
_MOST_SECONDS_BETWEEN_LINES = 30
_FLAG_WITH_ITS_VALUE = re.compile(r"^(--[\w-]+)=|^(-f|-m)(?=.)")


class Output:
    """The places that one run reports to. An error reaches the same places that a result would have."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self._words = [word for argument in arguments for word in _FLAG_WITH_ITS_VALUE.split(argument) if word]
        self.redact = "--redact" in arguments
        self.format = ""
        """It is empty until the options are settled. A command sets it and `reports` before it reads any input."""
        self.reports: list[tuple[str, str]] = []
        self._has_used_stdout = False

    def deliver(self, result: Result) -> None:
        """Print the result. Raise AuditError if it cannot be printed, so that no run passes with its report lost."""
        self._add_to_step_summary(result)
        self._print_report(result)

    def fail(self, failure: Failure) -> None:
        """Report a failure everywhere that can still be written to. Files come first, since a stream may block."""
        inputs = self._read_the_raw_arguments()
        with suppress(OSError):
            write_failure(without_repeats(self.reports), failure, inputs)
        with suppress(AuditError):
            self._add_to_step_summary(failure)
        self.complain(failure)
        if self.format != "text" and not self._has_used_stdout:
            with suppress(AuditError):
                self._print_report(failure)

    def complain(self, failure: Failure) -> None:
        heading = Span("error:" if failure.verdict == "error" else "failed:", "error")
        subject = f"audit {failure.name}: " if failure.name else ""
        with suppress(OSError):
            self._offer([heading, f" {subject}{failure.message}"], failure.commands)

    def ask(self, commands: Mapping[str, str]) -> int:
        """Let the user at a terminal choose one of some commands. Return its position."""
        self._offer(Span("Which claim should the gate hold the split to?", "strong"), commands)
        try:
            return int(click.prompt("\nNumber", type=click.IntRange(1, len(commands)), err=True)) - 1
        except click.Abort:
            raise AuditError("No claim was chosen, so no gate was written") from None

    def _read_the_raw_arguments(self) -> list[str]:
        """Find the format and the reports, unchecked: even a faulty command says where its fault belongs.

        Return every other word and setting, since any of them may name an input.
        """
        config = Outline() if "--no-config" in self._words else outline(self._value_of("--config"))
        formats = self._values_of("-f", "--format")
        options: Sequence[str] = self._values_of("--report")
        is_check = self._words[:1] == ["check"]
        if is_check:  # no other command takes its format and reports from the config
            formats += config.formats
            options = options or config.reports_of(self._value_of("--audit"))
        for option in options:  # among them is each audit's own
            with suppress(AuditError, OSError, ValueError):
                self.reports += parse_reports([option])

        inputs = [word for before, word in pairwise(self._words) if before not in ("-f", "--format", "--report")]
        inputs += config.possible_inputs
        has_config = is_check and (config.possible_inputs or config.reports)
        if not self.format and not has_config:
            inputs.append(ANY_FILE)  # a config that cannot be read may name any file
            if config.is_unreadable:
                inputs += [path for _, path in self.reports if might_be_baseline(path)]
        self.format = self.format or next((name for name in formats if name in FORMATS), "text")
        return inputs

    def _values_of(self, *flags: str) -> list[str]:
        return [word for before, word in pairwise(self._words) if before in flags]

    def _value_of(self, flag: str) -> str | None:
        return next(iter(self._values_of(flag)), None)

    def _add_to_step_summary(self, result: Result) -> None:
        """Add to the file that GitHub shows on the page of a run."""
        path = os.environ.get("GITHUB_STEP_SUMMARY")
        if path and self.format == "github":
            from groupaudit.output.reports import markdown

            summary = markdown.render(result, "summary")
            try:
                with open(path, "a", encoding="utf-8") as file:
                    file.write(summary)
            except OSError as error:
                raise AuditError(f"The step summary {path} could not be written: {error.strerror or error}") from error

    def _offer(self, line: Text, commands: Mapping[str, str]) -> None:
        self._print(draw([line, paragraph(*choices(commands))]), sys.stderr)

    def _print_report(self, result: Result) -> None:
        text = rendered(result, self.format)
        self._has_used_stdout = True
        try:
            self._print(text, sys.stdout)
        except BrokenPipeError:
            pass  # the reader has seen enough, and the verdict stands
        except OSError as error:
            raise AuditError(f"The report could not be printed: {error.strerror or error}") from error

    def _print(self, text: str, stream: TextIO | None) -> None:
        if stream is None:
            raise OSError("the stream is closed")
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(
                encoding=stream.encoding if self.format == "text" else "utf-8", errors="backslashreplace"
            )
        click.echo(text, stream, nl=False, color=False if os.environ.get("NO_COLOR") else None)


@contextmanager
def progress(doing: str) -> Iterator[None]:
    """Say on stderr what the block is doing, if it takes more than a moment. `doing` stands in for an unnamed step."""
    done = threading.Event()
    start = time.monotonic()
    is_in_terminal = sys.stderr.isatty()

    def describe() -> str:
        step = current_step()
        text = visible(step.doing) if step else doing
        if step and step.total:
            text += f": {step.done:,} of {step.total:,}"
            if is_in_terminal:
                filled = "#" * (_BAR_WIDTH * step.done // step.total)
                text += f" [{filled:{_BAR_WIDTH}}]"
        return f"{text} ({time.monotonic() - start:.0f} s so far)"

    def log() -> None:
        pause = _SECONDS_BEFORE_FIRST_LINE
        while not done.wait(pause):
            with suppress(OSError):
                print(f"groupaudit: {describe()}", file=sys.stderr, flush=True)
            pause = min(2 * pause, _MOST_SECONDS_BETWEEN_LINES)

    def spin() -> None:
        if done.wait(_SECONDS_BEFORE_SPINNER):
            return
        from rich.console import Console
        from rich.text import Text

        with suppress(OSError), Console(stderr=True).status("", spinner="line") as status:  # the terminal may close
            while not done.wait(_SECONDS_BETWEEN_SPINNER_UPDATES):
                status.update(Text(describe()))

    thread = threading.Thread(target=spin if is_in_terminal else log, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
