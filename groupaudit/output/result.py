"""What every command returns."""

import json
from typing import Any

from groupaudit.errors import AuditError
from groupaudit.model.findings import SCHEMA_VERSION


class Result:
    def to_dict(self) -> dict[str, Any]:
        raise NotImplementedError

    def to_text(self) -> str:
        """For a terminal, with colour codes."""
        raise NotImplementedError

    def render(self, format: str = "text") -> str:
        if format == "json":
            return to_json(self.to_dict())
        if format != "text":
            raise AuditError(f"There is no {format} format for this result")
        return str(self)

    def __str__(self) -> str:
        from click import unstyle

        return unstyle(self.to_text())

    __repr__ = __str__


def to_json(content: dict[str, Any]) -> str:
    """A line for each top-level field. `##[` is escaped because CI runners obey it anywhere in a log."""
    fields = {"schema_version": SCHEMA_VERSION, **content}
    lines = [f" {json.dumps(name)}: {json.dumps(value, allow_nan=False)}" for name, value in fields.items()]
    return "{\n" + ",\n".join(lines).replace("##[", "#\\u0023[") + "\n}\n"
