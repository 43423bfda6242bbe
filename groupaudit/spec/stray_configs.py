"""Find a config that lies with the data and is not in force. Its claim would go unchecked."""

import os
from collections.abc import Sequence
from pathlib import Path

from groupaudit.errors import AuditError
from groupaudit.model.shell import quoted
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.config import CONFIG_NAMES, nearest_configs
from groupaudit.spec.paths import fixed_folder


def refuse_stray_configs(spec: AuditSpec, unread_files: Sequence[str]) -> None:
    """Look for a config that is not in force: beside and above each manifest, and among the files of its folder."""
    written = spec.written
    if written.config or written.no_config:
        return
    folders = [fixed_folder(data) for data, _ in spec.inputs.manifests if isinstance(data, str) and data != "-"]
    folders += [os.path.dirname(file) for file in unread_files if os.path.basename(file) in CONFIG_NAMES]
    in_force = written.config_in_force
    searched = [Path.cwd(), *Path.cwd().parents]  # The usual search has looked in these.
    for folder in filter(os.path.isdir, dict.fromkeys(folders)):
        for config in nearest_configs(Path(os.path.abspath(folder)), short_of=searched):
            if not in_force or os.path.realpath(config) != os.path.realpath(in_force):
                other = f"--config {quoted(in_force)} to use that, or " if in_force else ""
                raise AuditError(
                    f"{config} lies with the data, but is not the config in force",
                    f"Add --config {quoted(config)} to use it, or {other}--no-config to use none.",
                )
