"""Settle the options: flags over the config file over the defaults."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from groupaudit.errors import AuditError
from groupaudit.spec.options import Options, coerce

CONFIG_VERSION = 1
_PATHS = ("manifest", "members", "aliases", "lock", "report")


def settle(given: Mapping[str, Any], accepted: Collection[str]) -> Options:
    """`given` may hold only `accepted` options. A config file serves every command, so each takes what it accepts."""
    flags = {
        name: coerce(name, value, "options")
        for name, value in given.items()
        if value is not None and not (name == "config" and value is False)
    }
    if refused := [name for name in flags if name not in accepted and name != "manifest"]:
        raise AuditError(f"The option {refused[0]!r} does not apply to this command")
    flags = {name: value for name, value in flags.items() if not (isinstance(value, tuple) and not value)}
    for name in ("manifest", "members", "aliases"):
        if name in flags:
            flags[name] = tuple(os.fspath(item) if isinstance(item, os.PathLike) else item for item in flags[name])
    path, configured = (None, {}) if given.get("config") is False else _configured(flags.get("config"))
    configured = {name: value for name, value in configured.items() if name in accepted or name == "manifest"}
    dropped = [
        key for name in ("key", "seen") if name in flags for key in configured.get(name, ()) if key not in flags[name]
    ]
    return Options(**{**configured, **flags, "config": path}, dropped_keys=tuple(dropped))


def outline(explicit: str | None) -> dict[str, list[str]]:
    """The config file's texts, unchecked: even a faulty one says where the report of its fault belongs."""
    try:
        path, document = _find(explicit)
    except AuditError:
        return {}
    lists = {name: value if isinstance(value, list) else [value] for name, value in document.items()}
    texts = {name: [each for each in values if isinstance(each, str)] for name, values in lists.items()}
    return {name: [_beside(path, name, each) for each in values] for name, values in texts.items()}


def _configured(explicit: str | None) -> tuple[str | None, dict[str, Any]]:
    path, document = _find(explicit)
    if document.pop("version", CONFIG_VERSION) != CONFIG_VERSION:
        raise AuditError(f"{path} is not a version {CONFIG_VERSION} config file", "Upgrade groupaudit.")
    if "config" in document:
        raise AuditError(f"{path}: a config file cannot name another")
    settings = {}
    for written, given in document.items():
        value = coerce(name := written.replace("-", "_"), given, str(path))
        if name in settings:
            raise AuditError(f"{path} sets {written} twice")
        settings[name] = (
            tuple(_beside(path, name, each) for each in value)
            if isinstance(value, tuple)
            else _beside(path, name, value)
        )
    return path, settings


def _find(explicit: str | None) -> tuple[str | None, dict[str, Any]]:
    if explicit is not None:
        if (settings := _read(Path(explicit))) is None:
            raise AuditError(f"{explicit} has no [tool.groupaudit] table")
        return explicit, settings
    for folder in (here := Path.cwd(), *here.parents):
        paths = [Path(os.path.relpath(folder / name)) for name in ("groupaudit.toml", "pyproject.toml")]
        found = [(str(path), settings) for path in paths if path.is_file() and (settings := _read(path)) is not None]
        if len(found) > 1:
            raise AuditError(f"Both {paths[0]} and {paths[1]} hold settings", "Keep one, or choose with --config.")
        if found:
            return found[0]
        if (folder / ".git").exists():
            break
    return None, {}


def _read(path: Path) -> dict[str, Any] | None:
    try:
        text = path.read_text(encoding="utf-8-sig")
        if path.name == "pyproject.toml" and "groupaudit" not in text:
            return None
        import tomllib

        document: Any = tomllib.loads(text)
    except (OSError, ValueError) as error:
        raise AuditError(f"{path} could not be read as TOML: {getattr(error, 'strerror', None) or error}") from error
    tool = document.get("tool")
    if path.name == "pyproject.toml" or (isinstance(tool, dict) and len(document) == 1 and "groupaudit" in tool):
        document = tool.get("groupaudit") if isinstance(tool, dict) else None
    return document if isinstance(document, dict) else None


def _beside(config: str | None, name: str, value: Any) -> Any:
    """A setting's path, or `NAME=PATH`, as seen from the config file."""
    if name not in _PATHS:
        return value
    if not isinstance(value, str):
        raise AuditError(f"{config}: {name} takes paths")
    if (folder := Path(config or "").parent) == Path() or value == "-":
        return value
    label, equals, path = value.partition("=")
    is_labelled = equals and name not in ("members", "lock") and not (folder / value).exists()
    return f"{label}={folder / path}" if is_labelled else str(folder / value)
