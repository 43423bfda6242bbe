"""Settle the options: flags over the config file over the defaults."""

from collections.abc import Collection, Mapping
from typing import Any

from groupaudit.errors import AuditError
from groupaudit.spec.coercion import coerce
from groupaudit.spec.config import NO_CONFIG, load_config
from groupaudit.spec.options import Settings


def settle(given: Mapping[str, object], accepted: Collection[str]) -> Settings:
    """Combine the flags or keywords in `given` with the whole config file."""
    flags = check_flags(given, accepted)
    if flags.get("no_config") and "config" in flags:
        raise AuditError("--config and --no-config contradict each other", "Drop one.")
    config = NO_CONFIG if flags.get("no_config") else load_config(flags.get("config"))
    in_force: dict[str, Any] = {**config.settings, **flags}
    return Settings(**in_force, config_in_force=config.path, configured=config.settings)


def check_flags(given: Mapping[str, object], accepted: Collection[str]) -> dict[str, Any]:
    """Give the options that have a value, in the types that Settings holds. Any that is not `accepted` is an error."""
    flags = {}
    for name, value in given.items():
        if name == "config" and value is False:  # the Python spelling of --no-config
            flags["no_config"] = coerce("no_config", True, "options")
        elif value is not None:
            flags[name] = coerce(name, value, "options")
    for name in flags:
        if name not in (*accepted, "manifest"):
            raise AuditError(f"The option {name!r} does not apply to this command")
    return {name: value for name, value in flags.items() if not _is_empty_list(value)}


def dropped_keys(settings: Settings) -> tuple[str, ...]:
    """List the keys in the config file that flags replaced."""
    dropped = []
    for name in ("key", "seen"):
        configured = settings.configured.get(name, ())
        assert isinstance(configured, tuple)
        dropped += [key for key in configured if key not in getattr(settings, name)]
    return tuple(dropped)


def _is_empty_list(value: object) -> bool:
    return isinstance(value, tuple) and not value
