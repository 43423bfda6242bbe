"""Tie the claim to the sides that were found (its roles, allowances and waivers), and put it into words."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from groupaudit.build.values.keys import BuiltKey
from groupaudit.errors import AuditError
from groupaudit.model.dataset import Dataset, Key, Waiver
from groupaudit.model.names import without_repeats
from groupaudit.model.split import Split
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.parse import StatedWaiver
from groupaudit.wording import counted, listed

_SUBJECTS = {"identity": "{}", "content": "copy of a {} cell", "files": "copy of a file named by {}"}
"""What a key of each kind keeps on one side."""


def with_splits(data: Dataset, splits: Sequence[Split], spec: AuditSpec) -> Dataset:
    """Give the data these splits, with the claim's allowances and waivers applied to their sides."""
    key_names = {key.name.lower(): key.name for key in data.keys}
    splits = [split._replace(allowed=()) for split in splits]
    for key, names in spec.allowances:
        known = without_repeats(name for split in splits for name in [*split.side_names, *split.empty_sides])
        for name in names:
            if name not in known:
                raise AuditError(
                    "--allow-overlap names a side that no split has", quoted=f"{name} is not one of {listed(known)}"
                )
        key_name = None if key is None else key_names.get(key.strip().lower())
        if key is not None and key_name is None:
            raise AuditError(
                f"--allow-overlap: {key} is not a key", f"The keys are: {listed(list(key_names.values()))}."
            )
        for number, split in enumerate(splits):
            positions = _side_positions(split, names)
            if len(positions) == 2:
                splits[number] = split._replace(allowed=(*split.allowed, (key_name, *positions)))

    waivers = []
    for waiver, stated in zip(data.waivers, spec.waivers, strict=True):
        sides = {number: _side_positions(split, stated.sides) for number, split in enumerate(splits)}
        waivers.append(waiver._replace(sides=sides))
    return replace(data, splits=tuple(splits), waivers=tuple(waivers))


def _side_positions(split: Split, names: Collection[str]) -> tuple[int, ...]:
    return tuple(position for position, name in enumerate(split.side_names) if name in names)


def find_waived(stated: Sequence[StatedWaiver], keys: Sequence[BuiltKey]) -> Iterator[Waiver]:
    """Look up the identity of each waiver. `with_splits` then fills in its sides."""
    by_name = {built.key.name.lower(): built for built in keys}
    for number, waiver in enumerate(stated, start=1):
        built = by_name.get(waiver.key.strip().lower())
        identity = built.find(waiver.identity) if built else -1
        yield Waiver(number, built.key.name if built else waiver.key, identity, {}, waiver.reason)


def require_roles(spec: AuditSpec, splits: Sequence[Split]) -> None:
    """Refuse sides with no role, or all with the same, if the claim speaks of train, val and test."""
    if not (spec.seen or spec.inner or (spec.time and not spec.purged)):
        return
    for split in splits:
        roles = {side.role for side in split.sides}
        if None in roles or len(roles) < 2:
            raise AuditError(
                "--time, --seen and --inner need to know which sides are train, val and test",
                "Say so with --side, as in --side train=0,1,2 --side test=3. "
                "For folds that may come in any order of time, add --purged.",
                quoted=f"{split.name} has {listed(split.side_names)}",
            )


def claim_phrases(spec: AuditSpec, keys: Sequence[Key]) -> Iterator[str]:
    """Say what must hold, in a phrase for each part."""
    apart = [_SUBJECTS[key.kind].format(key.name) for key in keys if key.claim == "apart"]
    if apart:
        yield f"no {' or '.join(apart)} is on two sides"
    yield from (f"every val or test {key.name} is in train" for key in keys if key.claim == "seen")
    if spec.time:
        phrase = "sides do not overlap" if spec.purged else "train comes before val and test"
        within = f" within each {spec.time_within}" if spec.time_within else ""
        gap = f", with a gap of over {spec.embargo}" if spec.embargo else ""
        yield f"{phrase} by {spec.time}{within}{gap}"
    if spec.near:
        yield "no held-out example has a near-copy on another side"
    if spec.place:
        within = f" within each {spec.place_within}" if spec.place_within else ""
        yield f"the sides are over {spec.buffer} apart by {spec.place}{within}"
    if spec.sides.inner:
        yield "inner splits use nothing that their outer split holds out"
    if spec.lock:
        yield f"the inputs match {spec.lock}"
    merged = [f"{counted(key.merged, 'spelling')} of {key.name}" for key in keys if key.merged]
    if merged:
        yield f"aliases merge {listed(merged)} into others"
