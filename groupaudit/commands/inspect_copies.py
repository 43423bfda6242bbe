"""Look for one example on two sides, in whichever columns hold examples or name their files."""

from dataclasses import replace
from typing import NamedTuple

from groupaudit.build.layout import KeyLayout
from groupaudit.commands.loading import load
from groupaudit.errors import AuditError
from groupaudit.explain.ladder import leaked_share
from groupaudit.infer.draft import Draft
from groupaudit.infer.examples import find_examples
from groupaudit.model.ladder import Copies
from groupaudit.model.shell import quoted
from groupaudit.rules.view import SplitView
from groupaudit.spec.options import Settings


class Search(NamedTuple):
    copies: list[Copies]
    notes: list[str]
    """What could not be searched, and why."""
    copied: list[KeyLayout]
    """The keys that have copies on two sides."""

    def claimed_in(self, settings: Settings) -> Settings:
        """Add to the settings the options that audit the copies."""
        content = [key.written for key in self.copied if key.kind == "content"]
        files = [key.written for key in self.copied if key.kind == "files"]
        return replace(
            settings,
            content=tuple(dict.fromkeys([*settings.content, *content])),
            files=tuple(dict.fromkeys([*settings.files, *files])),
        )


def search_for_copies(draft: Draft) -> Search:
    """Content and files are loaded apart, so that a missing file does not stop the search in the text."""
    examples = find_examples(draft)
    search = Search(copies=[], notes=[], copied=[])
    for kind in ("content", "files"):
        keys = [key for key in examples if key.kind == kind]
        if not keys:
            continue
        try:
            data = load(draft._replace(keys=keys, labels=(), aliases={}, time_within=None)).data
        except AuditError as error:
            search.notes.append(f"copies were not sought with {' '.join(map(_option, keys))}: {error.cause}")
            continue
        view = SplitView(data, 0)
        for layout, key in zip(keys, data.keys, strict=True):
            shared = view.overlap(key.name).codes
            search.copies.append(Copies(key.name, _option(layout), shared, leaked_share(view, key)))
            if shared:
                search.copied.append(layout)
    return search


def _option(key: KeyLayout) -> str:
    return f"--{key.kind} {quoted(key.written)}"
