"""Random splits against plain sets and union-find."""

import random
from collections import Counter, defaultdict
from itertools import combinations, product
from typing import NamedTuple

import pyarrow as pa
import pytest
from pyarrow import csv, parquet

import groupaudit

SIDES = ["train", "val", "test", "test_b"]
COLUMNS_OF_KEY = {"speaker": ["speaker"], "device": ["device"], "pair": ["a", "b"]}
MISSING = None
"""The identity that `--missing block` gives to the rows that lack one."""
EVERY_KEY = None


class Sets:
    """Union-find."""

    def __init__(self):
        self.parent = {}

    def find(self, item):
        while self.parent.setdefault(item, item) != item:
            item = self.parent[item]
        return item

    def join(self, first, second):
        self.parent[self.find(first)] = self.find(second)


class Claim(NamedTuple):
    keys: list[str]
    policy: str
    allowed: set[tuple[str | None, str, str]]
    """Each entry has a key, and two sides that may share it."""
    aliases: list[tuple[str, str]]
    """Pairs of spellings of one speaker."""


class Oracle:
    """Works out what an audit should say, a row at a time."""

    def __init__(self, rows, claim):
        self.claim = claim
        self.rows = {number: row for number, row in enumerate(rows) if row["split"] != "excluded"}
        self.sides = [side for side in SIDES if self.rows_on(side)]
        self.speakers = Sets()
        for first, second in claim.aliases:
            self.speakers.join(first, second)

    def rows_on(self, side):
        return [number for number, row in self.rows.items() if row["split"] == side]

    def lacks(self, number, key):
        return not all(self.rows[number][column] for column in COLUMNS_OF_KEY[key])

    def identities(self, number, key):
        found = {self.rows[number][column] for column in COLUMNS_OF_KEY[key]} - {""}
        if key == "speaker":
            found = {self.speakers.find(spelling) for spelling in found}
        if self.claim.policy == "block" and self.lacks(number, key):
            found.add(MISSING)
        return found

    def identities_on(self, side, key):
        return {identity for number in self.rows_on(side) for identity in self.identities(number, key)}

    def known_identities(self, side, key):
        return len(self.identities_on(side, key) - {MISSING})

    def rows_with(self, identities, side, key):
        return [number for number in self.rows_on(side) if self.identities(number, key) & identities]

    def shared(self, key):
        """Give the identities in common of each two sides that have some, and may not."""
        found = {}
        for first, second in combinations(self.sides, 2):
            is_allowed = {(EVERY_KEY, first, second), (key, first, second)} & self.claim.allowed
            common = self.identities_on(first, key) & self.identities_on(second, key)
            if common and not is_allowed:
                found[first, second] = common
        return found

    def pairs(self, key):
        return {
            sides: (len(common), tuple(len(self.rows_with(common, side, key)) for side in sides))
            for sides, common in self.shared(key).items()
        }

    def offenders(self, key):
        """Give the rows at fault of each identity, with their sides."""
        found = defaultdict(set)
        for sides, common in self.shared(key).items():
            for identity, side in product(common, sides):
                found[identity] |= {(number, side) for number in self.rows_with({identity}, side, key)}
        return found

    def rows_that_lack(self, key):
        return [number for number in self.rows if self.lacks(number, key)]

    def errors(self):
        found = set()
        for key in self.claim.keys:
            if self.shared(key):
                found.add(("identity-overlap", key))
            some_side_is_blind = not all(self.known_identities(side, key) for side in self.sides)
            if self.rows_that_lack(key) and (self.claim.policy == "fail" or some_side_is_blind):
                found.add(("missing-identity", key))
        return found

    def blocks(self):
        """Give the block of each row that has an identity."""
        blocks = Sets()
        linked = set()
        for number, key in product(self.rows, self.claim.keys):
            for identity in self.identities(number, key):
                blocks.join(number, (key, identity))
                linked.add(number)
        return {number: blocks.find(number) for number in linked}

    def label_blocks(self):
        """Count the blocks of each side and label."""
        found = defaultdict(set)
        for number, block in self.blocks().items():
            row = self.rows[number]
            found[row["split"], row["label"]].add(block)
        return {side_and_label: len(blocks) for side_and_label, blocks in found.items()}


def random_rows(rng):
    sides = SIDES[: rng.randint(2, 4)]
    distinct_values = rng.choice([3, 12, 400])
    blank_share = rng.choice([0, 0, 0.15])
    rows = []
    for number in range(rng.randint(len(sides), 30)):
        side = sides[number] if number < len(sides) else rng.choice([*sides, *sides, "excluded"])
        row = {"id": f"r{number}", "split": side, "label": rng.choice("xyz")}
        for column in ("speaker", "device", "a", "b"):
            row[column] = "" if rng.random() < blank_share else f"v{rng.randrange(distinct_values)}"
        rows.append(row)
    return rows


def random_claim(rng, rows):
    keys = rng.sample(list(COLUMNS_OF_KEY), rng.randint(1, 3))
    policy = rng.choice(["fail", "exclude", "block"])
    sides = [side for side in SIDES if any(row["split"] == side for row in rows)]
    allowed = {(rng.choice([EVERY_KEY, *keys]), *pair) for pair in combinations(sides, 2) if rng.random() < 0.25}
    aliases = []
    if "speaker" in keys and rng.random() < 0.5:
        aliases = [(f"v{rng.randrange(12)}", rng.choice(["p1", "p2", "v1"])) for _ in range(4)]
    return Claim(keys, policy, allowed, aliases)


def check(table, members, claim):
    alias_tables = []
    if claim.aliases:
        alias_rows = [{"from": first, "to": second} for first, second in claim.aliases]
        alias_tables.append(("speaker", pa.Table.from_pylist(alias_rows)))
    allowances = []
    for key, first, second in claim.allowed:
        prefix = "" if key is EVERY_KEY else f"{key}:"
        allowances.append(f"{prefix}{first},{second}")
    return groupaudit.check(
        table,
        members=members,
        key=[f"{key}={','.join(COLUMNS_OF_KEY[key])}" for key in claim.keys],
        missing=claim.policy,
        aliases=alias_tables,
        allow_overlap=allowances,
        config=False,
    )


def assert_same_overlap(finding, oracle):
    expected = oracle.offenders(finding.key)
    assert finding.identities == len(expected)
    assert finding.rows == len(set().union(*expected.values()))
    assert {pair.sides: (pair.identities, pair.rows) for pair in finding.pairs} == oracle.pairs(finding.key)

    offenders = finding.offenders()
    rows_by_code = defaultdict(list)
    for row, side, code in zip(offenders.row, offenders.side, offenders.identity, strict=True):
        rows_by_code[code].append((row, offenders.side_names[side]))
    assert offenders.column == finding.key
    assert sorted(rows_by_code.values()) == sorted(sorted(rows) for rows in expected.values())


def assert_same_counts(split, oracle):
    for side in split.sides:
        assert side.groups == {key: oracle.known_identities(side.name, key) for key in oracle.claim.keys}
    assert [side.name for side in split.sides] == oracle.sides

    block_sizes = Counter(oracle.blocks().values())
    assert split.blocks.count == len(block_sizes)
    assert split.blocks.largest_rows == max(block_sizes.values(), default=0)

    label_blocks = {
        (side.name, label): blocks for side in split.sides for label, blocks in side.label_blocks.items() if blocks
    }
    assert label_blocks == oracle.label_blocks()


@pytest.mark.parametrize("seed", range(250))
def test_against_sets(seed):
    rng = random.Random(seed)
    rows = random_rows(rng)
    claim = random_claim(rng, rows)
    table = pa.Table.from_pylist(rows)
    members = None
    if seed % 2:
        table = table.select(["id", "split"])
        members = pa.Table.from_pylist(rng.sample(rows, len(rows)))

    report = check(table, members, claim)

    oracle = Oracle(rows, claim)
    assert {(error.rule, error.key) for error in report.errors} == oracle.errors()
    for finding in report.findings:
        if finding.rule == "identity-overlap":
            assert_same_overlap(finding, oracle)
        if finding.rule == "missing-identity":
            assert finding.offenders().row.tolist() == oracle.rows_that_lack(finding.key)
    (split,) = report.splits
    assert_same_counts(split, oracle)


def facts_of(path):
    """Give all that a report says, except what depends on where the rows are in the file."""
    report = groupaudit.check(path, key="speaker,device", config=False)
    findings = [
        (finding.rule, finding.severity, finding.key, finding.identities, finding.rows, finding.pairs)
        for finding in report.findings
    ]
    return report.passed, report.splits, findings, report.fingerprint


@pytest.mark.parametrize("seed", range(20))
def test_order_and_format_change_nothing(seed, tmp_path):
    rng = random.Random(seed)
    rows = random_rows(rng)
    csv.write_csv(pa.Table.from_pylist(rows), tmp_path / "m.csv")
    shuffled = pa.Table.from_pylist(rng.sample(rows, len(rows)))
    shuffled = shuffled.select(rng.sample(shuffled.column_names, shuffled.num_columns))
    parquet.write_table(shuffled, tmp_path / "m.parquet", row_group_size=7)

    assert facts_of(tmp_path / "m.csv") == facts_of(tmp_path / "m.parquet")


@pytest.mark.parametrize(("pairs", "passing"), [("AX AY BY CZ DZ DW", 2), ("AX AY BY CZ DZ DW BZ", 0)])
def test_every_assignment(pairs, passing):
    speakers, devices = zip(*pairs.split(), strict=True)
    passed = 0
    for sides in product(["train", "test"], repeat=len(speakers)):
        table = {"speaker": speakers, "device": devices, "split": sides}
        if len(set(sides)) == 1:
            with pytest.raises(groupaudit.AuditError, match="one side"):
                groupaudit.check(table, config=False)
        elif groupaudit.check(table, config=False).passed:
            passed += 1
    assert passed == passing


def lookup_error(speaker_labels, sides):
    """Give the baseline's error for four speakers with two rows and one label each."""
    labels = [label for label in speaker_labels for _ in range(2)]
    report = groupaudit.check({"speaker": list("AABBCCDD"), "label": labels, "split": sides}, config=False)
    return report.splits[0].lookup[0].error


def test_the_lookup_baseline_over_every_labelling():
    labellings = list(product([0, 1], repeat=4))
    by_row = ["train", "test"] * 4
    by_speaker = ["train"] * 4 + ["test"] * 4
    assert {lookup_error(labels, by_row) for labels in labellings} == {0}
    assert Counter(lookup_error(labels, by_speaker) for labels in labellings) == {0: 4, 0.5: 8, 1: 4}


def commonest_label(rows):
    counts = Counter(row["label"] for row in rows)
    return min(counts, key=lambda label: (-counts[label], label))


def guess_label(speaker, train):
    own_rows = [row for row in train if speaker and row["speaker"] == speaker]
    return commonest_label(own_rows or train)


@pytest.mark.parametrize("seed", range(30))
def test_the_lookup_baseline_against_counters(seed):
    rows = random_rows(random.Random(seed))
    train = [row for row in rows if row["split"] == "train"]

    lookups = groupaudit.check(pa.Table.from_pylist(rows), key="speaker", config=False).splits[0].lookup

    assert lookups
    for lookup in lookups:
        tested = [row for row in rows if row["split"] == lookup.side]
        mistakes = [row for row in tested if guess_label(row["speaker"], train) != row["label"]]
        assert lookup.error == len(mistakes) / len(tested)
