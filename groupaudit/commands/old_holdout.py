"""Notice that the table which `split` is given already has a hold-out, and say how to keep it."""

from groupaudit.build.layout import Layout
from groupaudit.build.sides import side_names
from groupaudit.errors import AuditError
from groupaudit.infer.kept import find_kept_sides, settle_kept
from groupaudit.infer.words import role_of
from groupaudit.output.outcome import OldHoldout
from groupaudit.spec.options import ACCEPTED
from groupaudit.spec.request import Request, request_words
from groupaudit.spec.words import can_be_typed, command_line, flag_words, manifest_words


def old_holdout(layout: Layout, request: Request, output: str | None) -> OldHoldout | None:
    """Give None unless the table's columns or files put rows on a val or test side."""
    try:
        if not find_kept_sides(layout.manifest, layout).layout.sides:
            return None
        kept = settle_kept(layout.manifest, layout, is_the_table=True)
        (column,) = kept.sides.sides
        names = side_names(kept.store, column, kept.sides.renames)
    except AuditError:
        return None
    if not any(role_of(name) in ("val", "test") for name in names):
        return None
    return OldHoldout(column=None if column.startswith("@") else column, keep_command=_command(layout, request, output))


def _command(layout: Layout, request: Request, output: str | None) -> str | None:
    """`--keep` takes one argument, so there is no command if the table was given in several."""
    settings = layout.spec.written
    manifests = manifest_words(settings)
    if output is None or len(settings.manifest) != 1 or not can_be_typed(settings):
        return None
    words = [*manifests, "--keep", *manifests, *request_words(request), *flag_words(settings, ACCEPTED["split"])]
    return command_line("split", [*words, "-o", output, "--force"])
