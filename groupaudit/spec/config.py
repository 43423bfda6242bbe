"""Find and read the config file."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from groupaudit.errors import AuditError
from groupaudit.spec.coercion import coerce
from groupaudit.spec.options import CONFIG

CONFIG_VERSION = 1
_FILE_NAMES = ("groupaudit.toml", "pyproject.toml")
_PATHS = ("members", "lock")
_LABELLED_PATHS = ("manifest", "aliases", "report")
"""These settings take `NAME=PATH` as well as a path."""
_PATHS_WITHIN = {"encoding": re.compile(r"^.+(?==)"), "files": re.compile(r"(?<=:).+")}
"""These settings may hold a path: `FILE=NAME` and `COLUMN:FOLDER`."""


class Config(NamedTuple):
    path: str | None
    settings: dict[str, object]


NO_CONFIG = Config(path=None, settings={})


def load_config(named: str | None) -> Config:
    """Read the named config file, or else the nearest, with its values checked and its paths resolved."""
    path, document = _find(named)
    if path is None:
        return NO_CONFIG
    if document.pop("version", CONFIG_VERSION) != CONFIG_VERSION:
        raise AuditError(f"{path} is not a version {CONFIG_VERSION} config file", "Upgrade groupaudit.")
    settings: dict[str, object] = {}
    for written, given in document.items():
        name = written.replace("-", "_")
        if name in CONFIG:
            raise AuditError(f"{path}: a config file cannot name another")
        if name in settings:
            raise AuditError(f"{path} sets {written} twice")
        settings[name] = _resolve_paths(path, name, coerce(name, given, path))
    return Config(path, settings)


def outline(named: str | None) -> dict[str, list[str]]:
    """Give the texts in the config file, unchecked. Even a faulty file says where the report of its fault belongs."""
    try:
        path, document = _find(named)
    except AuditError:
        return {}
    texts = {}
    for name, value in document.items():
        values = value if isinstance(value, list) else [value]
        texts[name] = [str(_resolve_paths(path or "", name, item)) for item in values if isinstance(item, str)]
    return texts


def _find(named: str | None) -> Config:
    """Look from the working folder up to the root of the repository. The settings come back unchecked."""
    if named is not None:
        document = _read(Path(named))
        if document is None:
            raise AuditError(f"{named} has no [tool.groupaudit] table")
        return Config(named, document)
    here = Path.cwd()
    for folder in (here, *here.parents):
        found = configs_in(folder)
        if len(found) > 1:
            raise AuditError(
                f"Both {found[0].path} and {found[1].path} hold settings", "Keep one, or choose with --config."
            )
        if found:
            return found[0]
        if (folder / ".git").exists():
            break
    return NO_CONFIG


def configs_in(folder: Path) -> list[Config]:
    """List the files in this folder that hold our settings, unchecked."""
    found = []
    for name in _FILE_NAMES:
        path = Path(os.path.relpath(folder / name))
        document = _read(path) if path.is_file() else None
        if document is not None:
            found.append(Config(str(path), document))
    return found


def _read(path: Path) -> dict[str, object] | None:
    """Give the table that holds our settings, or None if the file has none."""
    is_pyproject = path.name == "pyproject.toml"
    try:
        text = path.read_text(encoding="utf-8-sig")
        if is_pyproject and "groupaudit" not in text:
            return None
        import tomllib

        document = tomllib.loads(text)
    except (OSError, ValueError, RecursionError) as error:
        cause = getattr(error, "strerror", None) or error
        raise AuditError(f"{path} could not be read as TOML: {cause}") from error

    tools = document.get("tool")
    ours = tools.get("groupaudit") if isinstance(tools, dict) else None
    if is_pyproject or (ours is not None and len(document) == 1):
        return ours if isinstance(ours, dict) else None
    return document


def _resolve_paths(config: str, name: str, value: object) -> object:
    """Make a setting's paths, which start at the config file, start at the working folder."""
    if name not in (*_PATHS, *_LABELLED_PATHS, *_PATHS_WITHIN):
        return value
    if isinstance(value, tuple):
        return tuple(_resolve_paths(config, name, item) for item in value)
    if not isinstance(value, str):
        raise AuditError(f"{config}: {name} takes paths")
    folder = Path(config).parent
    if folder == Path() or value == "-":
        return value
    if name in _PATHS_WITHIN:
        return _PATHS_WITHIN[name].sub(lambda path: str(folder / path[0]), value, count=1)
    label, equals, path = value.partition("=")
    if equals and name in _LABELLED_PATHS and not (folder / value).exists():
        return f"{label}={folder / path}"
    return str(folder / value)
