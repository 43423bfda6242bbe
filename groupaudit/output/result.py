"""What every command returns."""

import json
from typing import Any

from groupaudit.errors import AuditError
from groupaudit.model.findings import SCHEMA_VERSION


class Result:
    """The result of a command, which can be shown as text or as JSON."""

    def to_dict(self) -> dict[str, Any]:
        """Return the fields that `--format json` prints."""
        raise NotImplementedError

    def to_text(self) -> str:
        """Return the text for a terminal, with colour codes."""
        raise NotImplementedError

    def render(self, format: str = "text") -> str:
        """Return the result in one of the formats that its command takes, with no colour codes."""
        if format == "text":
            return str(self)
        if format == "json":
            return to_json(self.to_dict())
        raise AuditError(f"There is no {format} format for this result")

    def __str__(self) -> str:
        from click import unstyle

        return unstyle(self.to_text())

    __repr__ = __str__


def to_json(content: dict[str, Any]) -> str:
    """Write a JSON object with the schema's version first, and a line for each top-level field."""
    fields = {"schema_version": SCHEMA_VERSION, **content}
    lines = [f" {json.dumps(name)}: {json.dumps(value, allow_nan=False)}" for name, value in fields.items()]
    document = "{\n" + ",\n".join(lines) + "\n}\n"
    return document.replace("##[", "#\\u0023[")  # CI runners obey ##[ anywhere in a log
