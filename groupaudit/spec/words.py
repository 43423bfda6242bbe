"""Write settings out again, as the words of a command or as a config file."""

import json
from collections.abc import Collection, Sequence

from groupaudit.model.shell import shell_line
from groupaudit.spec.options import DEFAULTS, OPTIONS, Settings, dashed, items_of

MOST_MANIFESTS = 50
"""A command that lists more files than this is no use to a reader."""
_HARMLESS_OPTIONS = ("key", "seen", "time", "embargo", "place", "buffer", "ignore", "audit")
"""A redacted report gives the values of these anyway."""


def flag_words(settings: Settings, names: Collection[str], *, redact: bool = False) -> list[str]:
    """Give the flags for those of the named options that differ from their defaults. A table shows as PATH.

    With `redact` their values are withheld, since one may name someone.
    """
    words = []
    for name in changed_options(settings, names):
        option = OPTIONS[name]
        flag = option.short or f"--{dashed(name)}"
        value = getattr(settings, name)
        if value is True:
            words.append(flag)
        elif redact and option.metavar and name not in _HARMLESS_OPTIONS:
            words += [flag, "..."]
        elif option.help:
            for item in items_of(value):
                words += [flag, _typable(item, "PATH")]
    return words


def manifest_words(settings: Settings) -> list[str]:
    return [_typable(manifest, "MANIFEST") for manifest in settings.manifest]


def can_be_typed(settings: Settings) -> bool:
    """Tell whether a command can name the same inputs and claim again. It cannot name a DataFrame or a used pipe."""
    inputs = [*settings.manifest, *settings.members, *settings.aliases]
    if not all(isinstance(given, str) and given.rpartition("=")[2] != "-" for given in inputs):
        return False
    waivers_are_configured = settings.waive == settings.configured.get("waive", ())
    return waivers_are_configured and len(settings.manifest) <= MOST_MANIFESTS


def command_line(command: str, words: Sequence[str]) -> str:
    return shell_line(["groupaudit", command, *words])


def check_as_typed(settings: Settings, *, is_to_be_run: bool = False) -> str:
    return command_line("check", typed_words(settings, is_to_be_run=is_to_be_run))


def typed_words(settings: Settings, *, is_to_be_run: bool) -> list[str]:
    """Give the manifests and the flags that were typed, less what `--redact` withholds.

    Unless it `is_to_be_run`, a long list of manifests is left out.
    """
    manifests = []
    if "manifest" in settings.set_by_flags:
        is_too_long = len(settings.manifest) > MOST_MANIFESTS and not is_to_be_run
        manifests = ["MANIFEST..."] if settings.redact or is_too_long else manifest_words(settings)
    return manifests + flag_words(settings, settings.set_by_flags, redact=settings.redact)


def config_text(settings: Settings, names: Collection[str]) -> str:
    """Give a config file that sets those of the named options that differ from their defaults."""
    changed = changed_options(settings, names)
    return "\n".join(f"{dashed(name)} = {_toml(getattr(settings, name), name)}" for name in changed)


def changed_options(settings: Settings, names: Collection[str]) -> list[str]:
    """List the named options that differ from their defaults, in the order of their declaration."""
    return [name for name in OPTIONS if name in names and getattr(settings, name) != getattr(DEFAULTS, name)]


def _typable(value: object, stand_in: str) -> str:
    return value if isinstance(value, str) else stand_in


def _toml(value: object, option: str) -> str:
    """Write the value of an option, or a part of it. A table in memory shows as PATH."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(_toml(item, option) for item in value)}]"
    if isinstance(value, dict) and option == "waive":
        fields = [f"{name} = {_toml(item, option)}" for name, item in value.items()]
        return f"{{ {', '.join(fields)} }}"
    return json.dumps(value if isinstance(value, str | int) else "PATH", ensure_ascii=False)
