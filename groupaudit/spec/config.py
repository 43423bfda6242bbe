"""Find and read the config file, and refuse one that lies with the data and is not in force."""

import os
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from groupaudit.errors import AuditError
from groupaudit.model.names import without_repeats
from groupaudit.model.shell import quoted
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.options import CONFIG, coerce, items_of
from groupaudit.spec.paths import fixed_folder, with_paths_moved

Section = Mapping[str, object]
"""The settings at the top of a config file, or in one of its [[audit]] tables."""

CONFIG_VERSION = 1
WHOLE_RUN_SETTINGS = ("format", "version")
"""An [[audit]] table cannot set these."""
CONFIG_NAMES = ("groupaudit.toml", "pyproject.toml")
_DATA_SETTINGS = ("manifest", "members", "aliases", "lock")
_NEVER_INPUTS = ("format", "report", "name", "set-aside")


class Config(NamedTuple):
    path: str
    """Empty if there is no config file."""
    settings: Section
    audits: Mapping[str, Section]
    """Each [[audit]] table by its name. They are unchecked, so that a fault in one stops no other."""

    def settings_of(self, audit: str) -> Section:
        """Give what one [[audit]] table sets, with its values checked and its paths resolved."""
        return _checked(self.audits[audit], self.path, f"{self.path}, audit {audit}", WHOLE_RUN_SETTINGS)

    def refuse_unused_data(self) -> None:
        """Refuse data that is named at the top and that no audit reads, since every one names its own."""
        for name in _DATA_SETTINGS:
            if name in self.settings and all(name in table for table in self.audits.values()):
                used = {path for audit in self.audits for path in items_of(self.settings_of(audit)[name])}
                if not used.issuperset(items_of(self.settings[name])):
                    raise AuditError(
                        f"{self.path}: every [[audit]] has its own {name}, so the one at the top would go unchecked",
                        "Give it an [[audit]] table of its own, or remove it.",
                    )


NO_CONFIG = Config(path="", settings={}, audits={})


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
        if audit is None:
            return list(chain(self.reports, *self.audit_reports.values()))
        return self.audit_reports.get(audit) or self.reports


def load_config(named: str | None) -> Config:
    """Read the named config file, or else the nearest, with its values checked and its paths resolved."""
    path, document = _find(named)
    top = dict(document)
    if top.pop("version", CONFIG_VERSION) != CONFIG_VERSION:
        raise AuditError(f"{path} is not a version {CONFIG_VERSION} config file", "Upgrade groupaudit.")
    tables = top.pop("audit", [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise AuditError(f"{path}: audit takes a list of tables", "Start each with [[audit]], in double brackets.")
    audits = {}
    for number, table in enumerate(map(dict, tables), start=1):
        name = table.pop("name", None)
        if not isinstance(name, str) or not name.strip() or name in audits:
            raise AuditError(f"{path}: audit {number} has no name of its own", 'Give it one, as in name = "voice".')
        audits[name] = table
    return Config(path, _checked(top, path, where=path), audits)


def _checked(section: Section, path: str, where: str, out_of_place: Collection[str] = ()) -> Section:
    settings = {}
    for written, given in section.items():
        name = written.replace("-", "_")
        if name in (*CONFIG, *out_of_place):
            raise AuditError(
                f"{where} cannot set {written}",
                "Put format and version above the first [[audit]]. Only flags choose a config file or an audit.",
            )
        if name in settings:
            raise AuditError(f"{where} sets {written} twice")
        settings[name] = _resolve_paths(path, name, coerce(name, given, where))
    return settings


def outline(named: str | None) -> Outline:
    """Give the texts in the named config file, or else in the nearest. This never raises."""
    try:
        path, top = _find(named)
    except (AuditError, OSError):
        return Outline(is_unreadable=True)

    def texts(section: Section, name: str) -> list[str]:
        return [
            str(_resolve_paths(path, name, value)) for value in items_of(section.get(name)) if isinstance(value, str)
        ]

    audits = [table for table in items_of(top.get("audit")) if isinstance(table, dict)]
    possible_inputs = []
    for section in (top, *audits):
        possible_inputs += [text for name in section if name not in _NEVER_INPUTS for text in texts(section, name)]
    return Outline(
        formats=texts(top, "format"),
        reports=texts(top, "report"),
        audit_reports={str(table.get("name")): texts(table, "report") for table in audits},
        possible_inputs=possible_inputs,
    )


def _find(named: str | None) -> tuple[str, Section]:
    """Give the path and the unchecked settings of the named config file, or else of the nearest. Both may be empty."""
    if named is not None:
        document = _read(Path(named))
        if document is None:
            raise AuditError(f"{named} has no [tool.groupaudit] table")
        return named, document
    found = nearest_configs(Path.cwd())
    if len(found) > 1:
        raise AuditError(f"Both {' and '.join(found)} hold settings", "Keep one, or choose with --config.")
    return found.popitem() if found else ("", {})


def nearest_configs(start: Path, short_of: Collection[Path] = ()) -> dict[str, Section]:
    """Give by path the configs in the nearest folder that has any, from `start` up to the root of its repository."""
    for folder in (start, *(parent for parent in start.parents if parent not in short_of)):
        found = {}
        for name in CONFIG_NAMES:
            path = Path(os.path.relpath(folder / name))
            document = _read(path) if path.is_file() else None
            if document is not None:
                found[str(path)] = document
        if found or (folder / ".git").exists():
            break
    return found


def _read(path: Path) -> Section | None:
    """Give the table that holds our settings, or None if the file has none."""
    is_pyproject = path.name == "pyproject.toml"
    try:
        if path.is_fifo():  # It is read more than once, and would be empty the second time.
            raise AuditError(f"{path} is a pipe, and a config must be a file", "Save it, and name that with --config.")
        text = path.read_text(encoding="utf-8-sig")
        if is_pyproject and "groupaudit" not in text:
            return None
        document = _parsed(text)
    except (OSError, ValueError, RecursionError) as error:
        raise AuditError(f"{path} could not be read as TOML: {getattr(error, 'strerror', None) or error}") from error

    match document:
        case {"tool": {"groupaudit": ours}} if is_pyproject or len(document) == 1:
            return ours if isinstance(ours, dict) else None
    return None if is_pyproject else document


@lru_cache(maxsize=8)
def _parsed(text: str) -> Section:
    """Parse TOML once, however many steps of a run ask for it. They share the result, and must not change it."""
    import tomllib

    return tomllib.loads(text)


def _resolve_paths(config: str, name: str, value: object) -> object:
    """Make a setting's paths, which start at the config file, start at the working folder."""
    folder = Path(config).parent

    def resolved(path: str) -> str:
        return path if folder == Path() or path == "-" else str(folder / path)

    return with_paths_moved(name, value, resolved, start=folder)


def refuse_stray_configs(spec: AuditSpec, unread_files: Sequence[str]) -> None:
    """Look for a config that is not in force: beside and above each manifest, and among the files of its folder."""
    if spec.config or spec.no_config:
        return
    folders = [fixed_folder(data) for data, _ in spec.manifests if isinstance(data, str) and data != "-"]
    folders += [os.path.dirname(file) for file in unread_files if os.path.basename(file) in CONFIG_NAMES]
    in_force = spec.config_in_force
    searched = [Path.cwd(), *Path.cwd().parents]  # The usual search has looked in these.
    for folder in filter(os.path.isdir, without_repeats(folders)):
        for config in nearest_configs(Path(os.path.abspath(folder)), short_of=searched):
            if not in_force or os.path.realpath(config) != os.path.realpath(in_force):
                other = f"--config {quoted(in_force)} to use that, or " if in_force else ""
                raise AuditError(
                    f"{config} lies with the data, but is not the config in force",
                    f"Add --config {quoted(config)} to use it, or {other}--no-config to use none.",
                )
