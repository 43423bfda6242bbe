"""Find and read the config file."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from groupaudit.errors import AuditError
from groupaudit.spec.coercion import coerce
from groupaudit.spec.options import CONFIG

CONFIG_VERSION = 1
WHOLE_RUN_SETTINGS = ("format", "version")
"""An [[audit]] table cannot set these."""
_FILE_NAMES = ("groupaudit.toml", "pyproject.toml")
_PATHS = ("members", "lock", "baseline")
_LABELLED_PATHS = ("manifest", "aliases", "report")
"""These settings take `NAME=PATH` as well as a path."""
_PATHS_WITHIN = {
    "encoding": re.compile(r"^.+(?==)"),
    "files": re.compile(r"(?<=:).+"),
    "set_aside": re.compile(r".*/.*"),
}
"""These settings may hold a path: `FILE=NAME`, `COLUMN:FOLDER`, and a pattern that is more than a name."""
_DATA_SETTINGS = ("manifest", "members", "aliases", "lock")
_NEVER_INPUTS = ("format", "report", "name", "set-aside")


class Config(NamedTuple):
    path: str | None
    settings: dict[str, object]
    audits: Mapping[str, dict[str, object]] = MappingProxyType({})
    """Each [[audit]] table by its name. They are unchecked, so that a fault in one stops no other."""

    def settings_of(self, audit: str) -> dict[str, object]:
        """Give what one [[audit]] table sets, with its values checked and its paths resolved."""
        assert self.path is not None
        where = f"{self.path}, audit {audit}"
        for name in WHOLE_RUN_SETTINGS:
            if name in self.audits[audit]:
                raise AuditError(f"{where}: {name} holds for all audits", "Move it above the first [[audit]].")
        return _checked(self.audits[audit], path=self.path, where=where)

    def refuse_unused_data(self) -> None:
        """Refuse data that is named at the top and that no audit reads, since every one names its own."""
        for name in _DATA_SETTINGS:
            if name not in self.settings or not all(name in table for table in self.audits.values()):
                continue
            used = [path for audit in self.audits for path in _paths_in(self.settings_of(audit)[name])]
            if not set(_paths_in(self.settings[name])) <= set(used):
                raise AuditError(
                    f"{self.path}: every [[audit]] has its own {name}, so the one at the top would go unchecked",
                    "Give it an [[audit]] table of its own, or remove it.",
                )


NO_CONFIG = Config(path=None, settings={})


class Outline(NamedTuple):
    """The texts in a config file, unchecked. Even a faulty file says where the report of its fault belongs."""

    formats: Sequence[str] = ()
    reports: Sequence[str] = ()
    audit_reports: Mapping[str, Sequence[str]] = MappingProxyType({})
    """For each audit, the reports that its own table asks for."""
    possible_inputs: Sequence[str] = ()
    """Every other text, of all the audits, since any of them may name an input."""
    is_unreadable: bool = False

    def reports_of(self, audit: str | None) -> Sequence[str]:
        """List the reports that one audit writes, or with None those of a run of them all."""
        if audit is not None:
            return self.audit_reports.get(audit) or self.reports
        return [*self.reports, *(report for reports in self.audit_reports.values() for report in reports)]


def load_config(named: str | None) -> Config:
    """Read the named config file, or else the nearest, with its values checked and its paths resolved."""
    found = _find(named)
    path = found.path
    if path is None:
        return NO_CONFIG
    document = found.settings
    if document.pop("version", CONFIG_VERSION) != CONFIG_VERSION:
        raise AuditError(f"{path} is not a version {CONFIG_VERSION} config file", "Upgrade groupaudit.")
    audits = _audits_by_name(document.pop("audit", []), path)
    return Config(path, _checked(document, path=path, where=path), audits)


def _checked(table: Mapping[str, object], *, path: str, where: str) -> dict[str, object]:
    settings: dict[str, object] = {}
    for written, given in table.items():
        name = written.replace("-", "_")
        if name in CONFIG:
            raise AuditError(f"{where}: a config file cannot name another, or choose an audit")
        if name in settings:
            raise AuditError(f"{where} sets {written} twice")
        settings[name] = _resolve_paths(path, name, coerce(name, given, where))
    return settings


def _audits_by_name(tables: object, path: str) -> dict[str, dict[str, object]]:
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise AuditError(f"{path}: audit takes a list of tables", "Start each with [[audit]], in double brackets.")
    audits = {}
    for number, table in enumerate(tables, start=1):
        name = table.pop("name", None)
        if not isinstance(name, str) or not name.strip():
            raise AuditError(f"{path}: audit {number} has no name", 'Add one, as in name = "voice".')
        if name in audits:
            raise AuditError(f"{path}: two audits are named {name!r}", "Rename one.")
        audits[name] = table
    return audits


def outline(named: str | None) -> Outline:
    """Give the texts in the named config file, or else in the nearest. This never raises."""
    try:
        found = _find(named)
    except (AuditError, OSError):
        return Outline(is_unreadable=True)

    def texts(table: Mapping[str, object], name: str) -> list[str]:
        values = _as_list(table.get(name))
        return [str(_resolve_paths(found.path or "", name, value)) for value in values if isinstance(value, str)]

    top = found.settings
    audits = [table for table in _as_list(top.get("audit")) if isinstance(table, dict)]
    possible_inputs = []
    for table in (top, *audits):
        possible_inputs += [text for name in table if name not in _NEVER_INPUTS for text in texts(table, name)]
    return Outline(
        formats=texts(top, "format"),
        reports=texts(top, "report"),
        audit_reports={str(table.get("name")): texts(table, "report") for table in audits},
        possible_inputs=possible_inputs,
    )


def _paths_in(setting: object) -> tuple[object, ...]:
    return setting if isinstance(setting, tuple) else (setting,)


def _as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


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
