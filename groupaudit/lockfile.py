"""Fingerprints of a split: counts and digests per side, the same whatever the row order, column order or format."""

import hashlib
import json
from dataclasses import replace
from operator import itemgetter
from typing import Any

import numpy as np

from groupaudit.arrays import Hashes
from groupaudit.arrays.counting import tally
from groupaudit.arrays.hashing import mix
from groupaudit.arrays.threads import parallel
from groupaudit.assembly import assemble
from groupaudit.errors import AuditError, listed
from groupaudit.findings import Finding, counted
from groupaudit.model import Coded, Dataset, Split
from groupaudit.planning.inputs import ROW, no_such_column
from groupaudit.planning.keys import parse_keys
from groupaudit.planning.plan import Plan
from groupaudit.vocabulary import SIDE_WORDS, column_name

LOCK_VERSION = 1
Lock = dict[str, Any]
_ROWS = "rows"


def make_lock(data: Dataset) -> Lock:
    """Each row gets a hash for each of its facets, and a side's digest is their sum, which no order can change."""
    named = {each.name: each for each in (*data.ids, *data.instances) if each.values is not None}
    label = data.label and data.label.without_boolean_case()
    ids = mix(sum(map(Coded.hashes, named.values()), np.zeros(data.rows, np.uint64)))
    hashed = parallel(lambda key: key.identities.hashes(key.placeholder), data.keys)
    facets = {_ROWS: ids}
    for key, values in zip(data.keys, hashed, strict=True):
        facets[f"identities of {key.name.lower()}"] = mix(ids + _salt(key.name.lower()) * values)
    # Without ids, only this ties a row's identities to each other.
    row = mix(sum(facets.values(), np.zeros(data.rows, np.uint64)))
    if len(data.keys) > 1:
        facets["combinations of identities"] = row
    anchor = ids if named else row
    if label is not None:
        facets["labels"] = mix(anchor + _salt("labels") * label.hashes())
    if data.timing is not None:
        start, end = (each.astype(np.float64).view(np.uint64) for each in (data.timing.start, data.timing.end))
        facets["times"] = mix(mix(anchor + start) + end)
    return {"lock_version": LOCK_VERSION, "splits": [_lock_split(data, split, facets) for split in data.splits]}


def lock_of(plan: Plan) -> Lock:
    data = assemble(plan)
    return {**make_lock(data), "columns": _columns(plan, data)}


def _columns(plan: Plan, data: Dataset) -> Lock:
    """What the digests are of. `check` may be given another claim, and still compares these."""
    return {
        "id": [list(columns) for columns in plan.ids if "/".join(columns) in [each.name for each in data.ids]],
        "key": sorted(key.written for key in plan.keys),
        "aliases": bool(plan.aliases),
        "label": data.label and data.label.name,
        "time": plan.options.time,
        "time_end": plan.options.time_end,
    }


def _as_locked(plan: Plan, columns: Lock) -> Dataset:
    for name in filter(
        None,
        [*(name for each in columns["id"] for name in each), columns["label"], columns["time"], columns["time_end"]],
    ):
        if name != ROW and not any(frame.has(column_name(name)) for frame in plan.frames):
            raise no_such_column(name, "the lock", plan.frames)
    options = replace(
        plan.options,
        time=columns["time"],
        time_end=columns["time_end"],
        purged=True,
        embargo=None,
        seen=(),
        allow_overlap=(),
        waive=(),
    )
    return assemble(
        plan._replace(
            options=options,
            ids=list(map(tuple, columns["id"])),
            keys=parse_keys(columns["key"], "apart", plan.frames, "the lock"),
            within=None,
            aliases=plan.aliases if columns["aliases"] else {},
            label=columns["label"],
        )
    )


def fingerprint(lock: Lock) -> str:
    return _digest(json.dumps(lock["splits"], sort_keys=True))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _salt(name: str) -> np.uint64:
    return np.uint64(int(_digest(name), 16) | 1)


def _side_key(name: str) -> str:
    """A fold may be named for the person it holds out, so only side words are stored as they are."""
    return name if name in SIDE_WORDS else _digest(name)


def _lock_split(data: Dataset, split: Split, facets: dict[str, Hashes]) -> Lock:
    names = [*(_side_key(side.name) for side in split.sides), "excluded", "unassigned"]
    rows, side = split.rows, split.side
    if split.rows is not None:
        rows = np.concatenate([split.rows, split.excluded, split.unassigned])
        side = np.concatenate(
            [side, np.repeat([len(names) - 2, len(names) - 1], [len(split.excluded), len(split.unassigned)])]
        )
    weight = data.weight if rows is None or data.weight is None else data.weight[rows]
    counts = tally(side, len(names), weight).tolist()
    sums = {}
    for facet, hashes in facets.items():
        signed = (hashes if rows is None else hashes[rows]).view(np.int64)
        sums[facet] = tally(side, len(names), signed if weight is None else signed * weight).tolist()

    def entry(count: int, totals: dict[str, int]) -> Lock:
        return {
            "rows": count,
            "digests": {facet: _digest(f"{count} {total % 2**64}") for facet, total in totals.items()},
        }

    sides = {
        name: entry(counts[n], {facet: each[n] for facet, each in sums.items()})
        for n, name in enumerate(names)
        if counts[n]
    }
    return {**entry(sum(counts), {facet: sum(each) for facet, each in sums.items()}), "sides": sides}


def read_lock(path: str) -> Lock:
    try:
        with open(path, encoding="utf-8-sig") as file:
            lock: Lock = json.load(file)
        if lock["lock_version"] != LOCK_VERSION:
            raise AuditError(f"{path} is a version {lock['lock_version']} lock file", "Upgrade groupaudit.")
        for entry in [entry for split in lock["splits"] for entry in (split, *split["sides"].values())]:
            int(entry["rows"]), dict(entry["digests"].items())
        itemgetter("id", "key", "aliases", "label", "time", "time_end")(lock["columns"])
    except OSError as error:
        raise AuditError(f"{path} could not be read: {error.strerror}", "Write it with `groupaudit lock`.") from error
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise AuditError(f"{path} is not a lock file", "Write it with `groupaudit lock`.") from None
    return lock


def verify(path: str, plan: Plan, data: Dataset, shown: Dataset) -> list[Finding]:
    """`shown` is `data`, or its redacted twin."""
    locked = read_lock(path)
    fix = "restore the locked inputs, or if the change is meant, write the lock again with `groupaudit lock --force`"
    try:
        current = make_lock(data if locked["columns"] == _columns(plan, data) else _as_locked(plan, locked["columns"]))
    except AuditError as error:
        return [Finding("lock-mismatch", "error", error.cause, fix)]
    ours, theirs = (sorted(json.dumps(split, sort_keys=True) for split in each["splits"]) for each in (current, locked))
    if ours == theirs:  # in whatever order the splits were named
        return []
    if len(locked["splits"]) != len(current["splits"]):
        message = f"the lock has {len(locked['splits'])} splits and the inputs have {len(current['splits'])}"
        return [Finding("lock-mismatch", "error", message, fix)]
    findings = []
    for was, now, split, public in zip(locked["splits"], current["splits"], data.splits, shown.splits, strict=True):
        names = {_side_key(side.name): named.name for side, named in zip(split.sides, public.sides, strict=True)}
        if changes := _changes(was, now, names):
            findings.append(Finding("lock-mismatch", "error", "; ".join(changes), fix, public.name))
    return findings


def _changes(was: Lock, now: Lock, names: dict[str, str]) -> list[str]:
    def differing(facet: str) -> list[str]:
        sides = dict.fromkeys([*now["sides"], *was["sides"]])
        digests = {
            side: [each["sides"].get(side, {}).get("digests", {}).get(facet) for each in (was, now)] for side in sides
        }
        return [side for side, (old, new) in digests.items() if old != new]

    def described(side: str) -> str:
        old, new = (each["sides"].get(side, {}).get("rows", 0) for each in (was, now))
        name = names.get(side, side if side.isalpha() else "a side that is gone")
        return name if old == new else f"{name} ({counted(old, 'row')}, now {new:,})"

    changes = [f"only the lock covers {facet}" for facet in was["digests"] if facet not in now["digests"]]
    changes += [f"the lock does not cover {facet}" for facet in now["digests"] if facet not in was["digests"]]
    if changes:
        return changes
    edited = [facet for facet, digest in now["digests"].items() if digest != was["digests"][facet]]
    if not edited:
        moved = list(dict.fromkeys(side for facet in now["digests"] for side in differing(facet)))
        return [f"the same rows are on different sides: {listed(list(map(described, moved)), 5)}"] if moved else []
    if _ROWS in edited or len(edited) > 1:
        edited = [_ROWS] if _ROWS in edited else [facet for facet in edited if not facet.startswith("combinations")]
    return [f"{facet} changed in {listed(list(map(described, differing(facet))), 5)}" for facet in edited]
