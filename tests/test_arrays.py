"""The array kernels, at sizes and under conditions that small audits never reach."""

import numpy as np
import pyarrow as pa
import pytest

import groupaudit
from groupaudit.arrays import hashing
from groupaudit.arrays.cuts import cut_off
from groupaudit.arrays.factorize import factorize
from groupaudit.arrays.graph import components
from groupaudit.arrays.threads import parallel


@pytest.fixture(params=[0, 3, 64], ids=lambda bits: f"{bits} bits of hash")
def weakened_hash(request, monkeypatch):
    real, mask = hashing.hash_values, np.uint64((2**request.param - 1) << (64 - request.param))
    monkeypatch.setattr(hashing, "hash_values", lambda *chunks: real(*chunks) & mask)


@pytest.mark.parametrize("kind", [pa.string(), pa.int64()])
def test_factorize_is_exact_whatever_the_hash(weakened_hash, kind):
    numbers = np.random.default_rng(0).integers(60_000, size=150_000).tolist()
    values = numbers if kind == pa.int64() else [f"{'long/' * (n % 17)}{n}" if n % 999 else "" for n in numbers]
    array, seen = pa.array(values, kind), {}
    codes, is_first = factorize([array[:70_001], array[70_001:70_001], array[70_001:]])
    assert codes.tolist() == [seen.setdefault(value, len(seen)) for value in values]
    assert array.filter(is_first).to_pylist() == list(seen)


def test_the_join_is_exact_whatever_the_hash(weakened_hash):
    ids = [f"clip{n}" for n in range(20_000)]
    members = {"id": ids, "speaker": [n // 10 for n in range(20_000)]}
    manifest = {"id": [*ids[::-1], "stranger"], "split": ["test"] * 9_995 + ["train"] * 10_006}
    report = groupaudit.check(manifest, members=members, config=False)
    assert [(each.rule, each.rows) for each in report.errors] == [("identity-overlap", 10), ("unknown-row", 1)]


def test_a_shuffled_chain_of_a_million_links():
    order = np.random.default_rng(0).permutation(1_000_001).astype(np.int32)
    kept = np.arange(1_000_000) != 400_000
    roots = components(len(order), [(order[:-1][kept], order[1:][kept])])
    assert sorted(np.unique(roots, return_counts=True)[1]) == [400_001, 600_000]


@pytest.mark.parametrize("seed", range(60))
def test_cuts_against_removing_each_node(seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(2, 30)
    a, b = rng.integers(size, size=(2, rng.integers(1, 2 * size)), dtype=np.int32)
    weight, whole, expected = rng.integers(4, size=size), components(size, [(a, b)]), []
    for node in range(size):
        kept, others = (a != node) & (b != node), (whole == whole[node]) & (np.arange(size) != node)
        pieces = np.bincount(components(size, [(a[kept], b[kept])])[others], weight[others], size)
        expected.append(pieces.sum() - pieces.max())
    assert cut_off(a, b, weight).tolist() == expected


def test_the_worst_pairs_among_many_folds():
    speakers = [f"s{n}" for n in range(3000)] + ["everywhere"] * 3000 + ["x1", "x2", "x1", "x2"]
    report = groupaudit.check({"speaker": speakers, "fold": [*range(3000)] * 2 + [7, 7, 2500, 2500]}, config=False)
    (finding,) = report.errors
    assert (finding.identities, len(finding.pairs), finding.pairs[0]) == (3, 100, (("7", "2500"), 3, (3, 3)))


def test_parallel_keeps_order_and_raises_the_first_failure():
    assert parallel(lambda n: sum(parallel(abs, range(n))), range(30)) == [n * (n - 1) // 2 for n in range(30)]
    with pytest.raises(KeyError, match="3"):
        parallel({0: 0, 1: 1, 2: 2}.__getitem__, range(50))
