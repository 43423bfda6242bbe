"""Find a config that lies with the data and is not in force. Its claim would go unchecked."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from groupaudit.errors import AuditError
from groupaudit.model.shell import quoted
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.config import configs_in
from groupaudit.spec.paths import fixed_folder

_CONFIG_NAMES = (f"{os.sep}groupaudit.toml", f"{os.sep}pyproject.toml")


def refuse_stray_configs(spec: AuditSpec, unread_files: Sequence[str]) -> None:
    """Look beside and above each manifest, and among the files that its folder holds."""
    written = spec.written
    if written.config or written.no_config:
        return
    paths = [data for data, _ in spec.inputs.manifests if isinstance(data, str) and data != "-"]
    folders = [
        *map(fixed_folder, paths),
        *(os.path.dirname(file) for file in unread_files if file.endswith(_CONFIG_NAMES)),
    ]
    in_force = written.config_in_force
    for config in (config for folder in dict.fromkeys(folders) for config in _nearest_configs(folder)):
        if not in_force or os.path.realpath(config) != os.path.realpath(in_force):
            other = f"--config {quoted(in_force)} to use that, or " if in_force else ""
            raise AuditError(
                f"{config} lies with the data, but is not the config in force",
                f"Add --config {quoted(config)} to use it, or {other}--no-config to use none.",
            )


def _nearest_configs(start: str) -> list[str]:
    for folder in _folders_above(start):
        found = [config.path for config in configs_in(folder) if config.path]
        if found:
            return found
    return []


def _folders_above(start: str) -> Iterator[Path]:
    """Go up to the root of a repository, or to a folder above the working one, where the usual search has looked."""
    first = Path(os.path.abspath(start))
    if not first.is_dir():
        return
    for folder in (first, *first.parents):
        if folder != first and Path.cwd().is_relative_to(folder):
            return
        yield folder
        if (folder / ".git").exists():
            return
