"""Write settings out again, as the words of a command or as a config file."""

import json
from collections.abc import Iterable, Sequence

from groupaudit.model.shell import shell_line
from groupaudit.spec.options import DEFAULTS, OPTIONS, Settings, dashed

MOST_MANIFESTS = 50
"""A command that lists more files than this is no use to a reader."""
_HARMLESS_OPTIONS = ("key", "seen", "time", "embargo", "ignore", "audit")
"""A redacted report gives the values of these anyway."""


def flag_words(settings: Settings, names: Iterable[str]) -> list[str]:
    """Give the flags for those of the named options that differ from their defaults. A table shows as PATH."""
    words = []
    for name in changed_options(settings, names):
        option = OPTIONS[name]
        if not option.help:
            continue
        flag = option.short or f"--{dashed(name)}"
        value = getattr(settings, name)
        if value is True:
            words.append(flag)
            continue
        for item in value if isinstance(value, tuple) else [value]:
            words += [flag, _typable(item, "PATH")]
    return words


def manifest_words(settings: Settings) -> list[str]:
    if len(settings.manifest) > MOST_MANIFESTS:
        return ["MANIFEST..."]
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


def command_as_given(command: str, settings: Settings) -> str:
    """Give the command that has these flags. Under `redact` their values are withheld, since one may name someone."""
    manifests = manifest_words(settings) if "manifest" in settings.set_by_flags else []
    if not settings.redact:
        return command_line(command, [*manifests, *flag_words(settings, settings.set_by_flags)])
    words = ["MANIFEST..."] if manifests else []
    for name in changed_options(settings, settings.set_by_flags):
        option = OPTIONS[name]
        if option.metavar and name not in _HARMLESS_OPTIONS:
            words += [option.short or f"--{dashed(name)}", "..."]
        else:
            words += flag_words(settings, [name])
    return command_line(command, words)


def config_text(settings: Settings, names: Iterable[str]) -> str:
    """Give a config file that sets those of the named options that differ from their defaults."""
    lines = []
    for name in changed_options(settings, names):
        lines.append(f"{dashed(name)} = {_toml(getattr(settings, name), in_waiver=name == 'waive')}")
    return "\n".join(lines)


def changed_options(settings: Settings, names: Iterable[str]) -> list[str]:
    """List the named options that differ from their defaults, in the order of their declaration."""
    wanted = set(names)
    return [name for name in OPTIONS if name in wanted and getattr(settings, name) != getattr(DEFAULTS, name)]


def _typable(value: object, stand_in: str) -> str:
    return value if isinstance(value, str) else stand_in


def _toml(value: object, *, in_waiver: bool) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(_toml(item, in_waiver=in_waiver) for item in value)}]"
    if isinstance(value, dict) and in_waiver:
        fields = [f"{name} = {_toml(item, in_waiver=True)}" for name, item in value.items()]
        return f"{{ {', '.join(fields)} }}"
    if isinstance(value, str | int):
        return json.dumps(value, ensure_ascii=False)
    return '"PATH"'
