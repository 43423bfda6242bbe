"""Settle the options: flags over an [[audit]] table over the top of the config file over the defaults."""

from collections.abc import Collection, Mapping

from groupaudit.errors import AuditError
from groupaudit.model.names import ByName, Strings
from groupaudit.spec.config import NO_CONFIG, Config, load_config
from groupaudit.spec.options import OPTIONS, Settings, coerce, items_of
from groupaudit.spec.paths import named_argument
from groupaudit.wording import did_you_mean, listed


def settle(given: Mapping[str, object], *, may_run_all: bool = False) -> Settings:
    """Combine the flags or keywords in `given` with the config file, and with one of its audits if it has any.

    With `may_run_all`, flags that name neither an audit nor a manifest choose no audit. The settings are then
    what all the audits have in common.
    """
    flags = check_flags(given, OPTIONS)
    if flags.get("no_config") and "config" in flags:
        raise AuditError("--config and --no-config contradict each other", "Drop one.")
    # The nearest config speaks of files, and says nothing of a table in memory.
    are_files = all(isinstance(data, str) for data, _ in map(named_argument, flags.get("manifest", ())))
    reads_config = "config" in flags or (are_files and not flags.get("no_config"))
    config = load_config(flags.get("config")) if reads_config else NO_CONFIG

    runs_all = may_run_all and "audit" not in flags and "manifest" not in flags
    audit = None if runs_all else _chosen_audit(flags.get("audit"), config)
    own_settings = config.settings_of(audit) if audit else {}
    configured = {**config.settings, **own_settings}
    in_force: ByName = {**configured, **flags, "audit": audit}
    return Settings(
        **in_force,
        config_in_force=config.path or None,
        configured=configured,
        audit_names=tuple(config.audits),
        set_by_audit=frozenset(own_settings.keys() - flags.keys()),
        set_by_flags=frozenset(flags),
    )


def _chosen_audit(name: str | None, config: Config) -> str | None:
    """Name the audit whose settings apply. Among several none is guessed, since each has a claim of its own."""
    names = list(config.audits)
    if name is None and len(names) > 1:
        raise AuditError(
            f"{config.path} has {len(names)} audits, each with its own claim: {listed(names)}",
            "Choose one with --audit NAME, or add --no-config.",
        )
    if name is not None and name not in names:
        raise AuditError(
            f"--audit {name} needs a config file with an [[audit]] table of that name",
            f"{did_you_mean(name, names)}The config in force has: {listed(names) or 'none'}. --config names another.",
        )
    return name or next(iter(names), None)


def check_flags(given: Mapping[str, object], accepted: Collection[str]) -> ByName:
    """Give the options that have a value, in the types that Settings holds. Any that is not `accepted` is an error."""
    flags = {}
    for name, value in given.items():
        if name == "config" and value is False:  # the Python spelling of --no-config
            name, value = "no_config", True
        if value is not None:
            flags[name] = coerce(name, value, "options")
            if name not in (*accepted, "manifest"):
                raise AuditError(f"The option {name!r} does not apply to this command")
    return {name: value for name, value in flags.items() if value != ()}


def dropped_keys(settings: Settings) -> Strings:
    """List the keys in the config file that flags replaced."""
    dropped = []
    for name in ("key", "seen"):
        configured = items_of(settings.configured.get(name, ()))
        dropped += [str(key) for key in configured if key not in getattr(settings, name)]
    return tuple(dropped)
