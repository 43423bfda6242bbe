"""The result of `check`."""

from collections.abc import Callable
from functools import cached_property
from importlib import import_module
from typing import Any

from groupaudit.errors import AuditError, ViolationError
from groupaudit.model.findings import (
    NOT_PROVED,
    SCHEMA_VERSION,
    Check,
    Finding,
    HeldOut,
    LeakingBlock,
    SplitCounts,
    Status,
    plain,
)
from groupaudit.model.interpretation import Interpretation
from groupaudit.output.result import Result, to_json
from groupaudit.spec.options import FORMATS


class Report(Result):
    def __init__(
        self,
        *,
        interpretation: Interpretation,
        splits: list[SplitCounts],
        findings: list[Finding],
        checks: list[Check],
        statuses: list[Status],
        held_out: list[HeldOut],
        ignored: list[str],
        supported: list[str],
        strict: bool,
        fingerprint: Callable[[], str],
        leaking_block: Callable[[], LeakingBlock | None],
    ) -> None:
        self.interpretation, self.splits, self.findings, self.checks = interpretation, splits, findings, checks
        self.held_out, self.strict = held_out, strict
        self.statuses = statuses
        """A line for each key and each other part of the claim, passing ones too."""
        self.ignored = ignored
        """The warnings that fired and that `ignore` silenced."""
        self.supported = supported
        """The options for a narrower claim that holds, if the recognised one does not."""
        self._fingerprint, self._leaking_block = fingerprint, leaking_block

    @property
    def errors(self) -> list[Finding]:
        return [each for each in self.findings if each.severity == "error"]

    @property
    def warnings(self) -> list[Finding]:
        return [each for each in self.findings if each.severity == "warning"]

    @property
    def passed(self) -> bool:
        return not self.errors and not (self.strict and self.warnings)

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the rows, sides, identities and labels: the one that `lock` prints. Worked out on first use."""
        return self._fingerprint()

    @cached_property
    def leaking_block(self) -> LeakingBlock | None:
        """The surroundings of the first identity overlap, for a drawing. Worked out on first use."""
        return self._leaking_block()

    def raise_for_violations(self) -> None:
        if not self.passed:
            raise ViolationError(f"The split does not hold its claim.\n\n{self}")

    def to_dict(self) -> dict[str, Any]:
        return {
            "schema_version": SCHEMA_VERSION,
            "verdict": "pass" if self.passed else "fail",
            "findings": plain(self.findings),
            "splits": plain(self.splits),
            "held_out": plain(self.held_out),
            **{
                name: value
                for name, value in plain(self.interpretation).items()
                if not name.endswith(("arguments", "typed_paths", "recognised_keys"))
            },
            "supported": self.supported,
            "ignored": self.ignored,
            "strict": self.strict,
            "not_proved": NOT_PROVED,
        }

    def to_text(self) -> str:
        return str(_format("text").render(self))

    def render(self, format: str = "text") -> str:
        return super().render(format) if format in ("text", "json") else str(_format(format).render(self))

    def _repr_html_(self) -> str:
        return str(_format("html").render_embedded(self))

    def __bool__(self) -> bool:
        """So that `assert check(...)` cannot pass on a leak."""
        return self.passed


def render_error(format: str, message: str, verdict: str = "error") -> str:
    """What stands in for a report when there is none, so that no stale one survives."""
    if format == "json":
        return to_json({"verdict": verdict, "error": {"message": message}, "findings": [], "splits": []})
    return str(_format(format).render_error(message))


def _format(name: str) -> Any:
    if name not in FORMATS:
        raise AuditError(f"There is no {name} format", f"Choose one of {', '.join(FORMATS)}.")
    return import_module(f"groupaudit.output.{name}")
