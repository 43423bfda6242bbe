"""Look for one example on two sides, in whichever columns hold examples or name their files. Look for times too."""

from collections.abc import Collection
from typing import NamedTuple

from groupaudit.build.layout import KeyLayout
from groupaudit.commands.inspect_ladder import Rated, offer_of
from groupaudit.commands.loading import as_shown, load
from groupaudit.errors import AuditError
from groupaudit.infer.columns.draft import Draft
from groupaudit.infer.files.samples import Sample
from groupaudit.infer.identities.examples import find_examples, find_times
from groupaudit.infer.identities.likelihood import REASONS, Likelihood
from groupaudit.model.ladder import Copies
from groupaudit.model.questions import Answer, answer
from groupaudit.model.shell import quoted
from groupaudit.rules.view import SplitView


class Search(NamedTuple):
    copies: list[Copies]
    claims: list[Rated]
    notes: list[str]
    """What could not be searched, and why."""

    @property
    def found(self) -> Answer:
        """The options that audit the copies which are on two sides."""
        return tuple(claim.guesses[0] for claim in self.claims if claim.drawbacks[0] == Likelihood.COPIES)


def search_examples(draft: Draft, free: Collection[str], *, offers_time: bool) -> Search:
    """Each kind is loaded apart, so that a missing file does not stop the search in the text."""
    samples = [Sample(stack.inputs[:1]) for stack in draft.stacks]
    stated = [key for key in draft.keys if key.kind != "identity"]
    examples = [*stated, *find_examples(samples, free)]
    times = list(map(KeyLayout.of_column, find_times(samples, free)[:1])) if offers_time else []
    search = Search(copies=[], claims=[], notes=[])
    for option in ("--content", "--files", "--time"):
        keys = times if option == "--time" else [key for key in examples if option == f"--{key.kind}"]
        if not keys:
            continue
        try:
            data = load(draft._replace(keys=keys, labels=(), aliases={}, time_within=None)).data
        except AuditError as error:
            flags = " ".join(f"{option} {quoted(key.written)}" for key in keys)
            search.notes.append(f"copies were not sought with {flags}: {error.cause}")
            continue
        view = SplitView(as_shown(data, draft.spec.policy), 0)
        for layout, key in zip(keys, view.data.keys, strict=True):
            rating = Likelihood.COPIES if view.overlap(key.name).codes else Likelihood.EXAMPLES
            if option == "--time":
                rating = Likelihood.TIME
            guesses = answer(option, [layout.written], REASONS[rating])
            offer = offer_of(view, key, guesses)
            search.claims.append(Rated((rating,), offer, guesses))
            if option != "--time":
                search.copies.append(Copies(key.name, offer.options, offer.shared, offer.leaked_share))
    return search
