"""A result for scripts. It holds every value whole."""

import json

from groupaudit.model.findings import SCHEMA_VERSION
from groupaudit.output.result import Result


def render(result: Result) -> str:
    """Write a JSON object with the schema's version first, and a line for each top-level field."""
    fields = {"schema_version": SCHEMA_VERSION, **result.to_dict()}
    lines = [f" {json.dumps(name)}: {json.dumps(value, allow_nan=False)}" for name, value in fields.items()]
    text = "{\n" + ",\n".join(lines) + "\n}\n"
    return text.replace("##[", "#\\u0023[")  # CI runners obey ##[ anywhere in a log
