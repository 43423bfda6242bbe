"""Random splits against plain sets and union-find."""

import random
from collections import Counter, defaultdict
from itertools import combinations, product

import pyarrow as pa
import pytest
from pyarrow import csv, parquet

import groupaudit

SIDES = ["train", "val", "test", "test_b"]
KEYS = {"speaker": ["speaker"], "device": ["device"], "pair": ["a", "b"]}


class Sets:
    def __init__(self):
        self.parent = {}

    def find(self, item):
        while self.parent.setdefault(item, item) != item:
            item = self.parent[item]
        return item

    def join(self, a, b):
        self.parent[self.find(a)] = self.find(b)


def random_rows(rng):
    sides, spread, gaps = SIDES[: rng.randint(2, 4)], rng.choice([3, 12, 400]), rng.choice([0, 0, 0.15])
    rows = []
    for number in range(rng.randint(len(sides), 30)):
        side = sides[number] if number < len(sides) else rng.choice([*sides, *sides, "excluded"])
        row = {"id": f"r{number}", "split": side, "label": rng.choice("xyz")}
        for column in ("speaker", "device", "a", "b"):
            row[column] = "" if rng.random() < gaps else f"v{rng.randrange(spread)}"
        rows.append(row)
    return rows, sides


def expect(rows, keys, aliases, policy, allowed):
    rows = [row for row in rows if row["split"] != "excluded"]
    same, blocks = Sets(), Sets()
    for a, b in aliases:
        same.join(a, b)

    def identities(row, key):
        found = {same.find(row[c]) if key == "speaker" else row[c] for c in KEYS[key] if row[c]}
        return found | ({None} if policy == "block" and not all(row[c] for c in KEYS[key]) else set())

    errors, overlaps, groups = set(), {}, defaultdict(dict)
    for key in keys:
        on = defaultdict(set)
        for row in rows:
            on[row["split"]] |= identities(row, key)
            for identity in identities(row, key):
                blocks.join(row["id"], (key, identity))
        pairs, at_fault = {}, set()
        for a, b in combinations(sorted(on, key=SIDES.index), 2):
            if (shared := on[a] & on[b]) and not {(None, a, b), (key, a, b)} & allowed:
                leaking = [
                    {row["id"] for row in rows if row["split"] == s and identities(row, key) & shared} for s in (a, b)
                ]
                pairs[a, b] = (len(shared), tuple(map(len, leaking)))
                at_fault |= {("identity", each) for each in shared} | {
                    ("row", each) for each in leaking[0] | leaking[1]
                }
        if pairs:
            errors.add(("identity-overlap", key))
            overlaps[key] = (Counter(kind for kind, _ in at_fault), pairs)
        for side, found in on.items():
            groups[side][key] = len(found - {None})
        lacking = any(not row[column] for row in rows for column in KEYS[key])
        if lacking and (policy == "fail" or not all(groups[side][key] for side in on)):
            errors.add(("missing-identity", key))
    linked = [row for row in rows if any(identities(row, key) for key in keys)]
    sizes = Counter(blocks.find(row["id"]) for row in linked)
    support = Counter(cell[:2] for cell in {(row["split"], row["label"], blocks.find(row["id"])) for row in linked})
    return errors, overlaps, groups, (len(sizes), max(sizes.values(), default=0)), support


@pytest.mark.parametrize("seed", range(250))
def test_against_sets(seed):
    rng = random.Random(seed)
    rows, sides = random_rows(rng)
    keys, policy = rng.sample(list(KEYS), rng.randint(1, 3)), rng.choice(["fail", "exclude", "block"])
    allowed = {(rng.choice([None, *keys]), *pair) for pair in combinations(sides, 2) if rng.random() < 0.25}
    aliases = [
        (f"v{rng.randrange(12)}", rng.choice(["p1", "p2", "v1"]))
        for _ in range(rng.choice([0, 4]) * ("speaker" in keys))
    ]
    table, members = pa.Table.from_pylist(rows), None
    if seed % 2:
        table, members = table.select(["id", "split"]), pa.Table.from_pylist(rng.sample(rows, len(rows)))
    report = groupaudit.check(
        table,
        members=members,
        key=[f"{key}={','.join(KEYS[key])}" for key in keys],
        missing=policy,
        aliases=[("speaker", pa.table(list(zip(*aliases, strict=True)), ["from", "to"]))] if aliases else [],
        allow_overlap=[f"{key + ':' if key else ''}{a},{b}" for key, a, b in allowed],
        config=False,
    )

    errors, overlaps, groups, blocks, support = expect(rows, keys, aliases, policy, allowed)
    (split,) = report.splits
    assert {(each.rule, each.key) for each in report.errors} == errors
    assert {
        each.key: (
            Counter(identity=each.identities, row=each.rows),
            {pair.sides: (pair.identities, pair.rows) for pair in each.pairs},
        )
        for each in report.errors
        if each.rule == "identity-overlap"
    } == overlaps
    assert {side.name: side.groups for side in split.sides} == groups
    assert split.blocks[:2] == blocks
    assert (
        +Counter({(side.name, label): n for side in split.sides for label, n in side.label_blocks.items()}) == support
    )


@pytest.mark.parametrize("seed", range(20))
def test_order_and_format_change_nothing(seed, tmp_path):
    rng = random.Random(seed)
    rows, _ = random_rows(rng)
    csv.write_csv(pa.Table.from_pylist(rows), tmp_path / "m.csv")
    shuffled = pa.Table.from_pylist(rng.sample(rows, len(rows)))
    parquet.write_table(
        shuffled.select(rng.sample(shuffled.column_names, shuffled.num_columns)), tmp_path / "m.parquet", 7
    )

    def facts(name):
        report = groupaudit.check(tmp_path / name, key="speaker,device", config=False)
        findings = [(*each[:2], each.key, each.identities, each.rows, each.pairs) for each in report.findings]
        return report.passed, report.splits, findings, report.fingerprint

    assert facts("m.csv") == facts("m.parquet")


@pytest.mark.parametrize(("pairs", "passing"), [("AX AY BY CZ DZ DW", 2), ("AX AY BY CZ DZ DW BZ", 0)])
def test_every_assignment(pairs, passing):
    speakers, devices = zip(*pairs.split(), strict=True)
    passed = 0
    for sides in product(["train", "test"], repeat=len(speakers)):
        table = {"speaker": speakers, "device": devices, "split": sides}
        if len(set(sides)) == 1:
            with pytest.raises(groupaudit.AuditError, match="one side"):
                groupaudit.check(table, config=False)
        else:
            passed += groupaudit.check(table, config=False).passed
    assert passed == passing


def test_the_lookup_baseline_over_every_labelling():
    def error(labels, sides):
        table = {
            "speaker": list("AABBCCDD"),
            "label": [each for label in labels for each in (label, label)],
            "split": sides,
        }
        return groupaudit.check(table, config=False).splits[0].lookup[0].error

    labellings = list(product([0, 1], repeat=4))
    assert {error(labels, ["train", "test"] * 4) for labels in labellings} == {0}
    assert Counter(error(labels, ["train"] * 4 + ["test"] * 4) for labels in labellings) == {0: 4, 0.5: 8, 1: 4}


@pytest.mark.parametrize("seed", range(30))
def test_the_lookup_baseline_against_counters(seed):
    rows, _ = random_rows(random.Random(seed))

    def commonest(some):
        counts = Counter(row["label"] for row in some)
        return min(counts, key=lambda label: (-counts[label], label), default=None)

    train = [row for row in rows if row["split"] == "train"]
    found = groupaudit.check(pa.Table.from_pylist(rows), key="speaker", config=False).splits[0].lookup
    assert found
    for each in found:
        tested = [row for row in rows if row["split"] == each.side]
        guesses = [
            commonest(t for t in train if t["speaker"] == row["speaker"] != "") or commonest(train) for row in tested
        ]
        assert each.error == sum(guess != row["label"] for guess, row in zip(guesses, tested, strict=True)) / len(
            tested
        )
