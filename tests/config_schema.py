"""The JSON Schema of the config file, made from the options. `schemas/config.schema.json` is a copy for editors."""

from typing import Any

from groupaudit.spec.config import CONFIG_VERSION, WHOLE_RUN_SETTINGS
from groupaudit.spec.options import CONFIG, NAME_LISTS, OPTIONS, Option, dashed

Schema = dict[str, Any]

_TEXT: Schema = {"type": ["string", "number"]}
_PATH: Schema = {"type": "string"}
_WAIVER: Schema = {
    "type": "object",
    "properties": {
        "key": {"type": "string"},
        "identity": {"type": ["string", "integer"]},
        "sides": {"type": "array", "items": _TEXT, "minItems": 2},
        "reason": {"type": "string", "minLength": 1},
    },
    "required": ["key", "identity", "sides", "reason"],
    "additionalProperties": False,
}
_DESCRIPTIONS = {
    "manifest": "The files, folders or patterns that say which rows are on which side.",
    "waive": "One known overlap each, with the reason for accepting it.",
}


def config_schema() -> Schema:
    options = {name: option for name, option in OPTIONS.items() if name not in CONFIG}
    settings = {}
    for name in options:
        settings[name] = settings[dashed(name)] = {"$ref": f"#/definitions/{dashed(name)}"}
    audit = {
        "type": "object",
        "properties": {
            "name": {"description": "What reports and --audit call this audit.", "type": "string", "minLength": 1},
            **{name: setting for name, setting in settings.items() if name not in WHOLE_RUN_SETTINGS},
        },
        "required": ["name"],
        "additionalProperties": False,
    }
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "groupaudit.toml",
        "type": "object",
        "properties": {
            "version": {"description": "The version of this format.", "const": CONFIG_VERSION},
            **settings,
            "audit": {"description": "Each inherits the top-level settings.", "type": "array", "items": audit},
        },
        "additionalProperties": False,
        "definitions": {dashed(name): _setting(name, option) for name, option in options.items()},
    }


def _setting(name: str, option: Option) -> Schema:
    return {"description": option.help or _DESCRIPTIONS[name], **_values(name, option)}


def _values(name: str, option: Option) -> Schema:
    if option.kind == "flag":
        return {"type": "boolean"}
    if option.choices:
        return {"enum": list(option.choices)}
    if name == "waive":
        return _one_or_more(_WAIVER)
    if option.kind == "objects":
        return _one_or_more(_PATH)
    if option.kind == "texts" or name in NAME_LISTS:
        return _one_or_more(_TEXT)
    return _TEXT


def _one_or_more(item: Schema) -> Schema:
    return {"anyOf": [item, {"type": "array", "items": item}]}
