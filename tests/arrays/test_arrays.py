"""The array kernels, at sizes and under conditions that small audits never reach."""

import numpy as np
import pyarrow as pa
import pytest

import groupaudit
from groupaudit.arrays.factorize import factorize
from groupaudit.arrays.graph import components, cut_off
from groupaudit.arrays.hashing import hash_values

HASH_BITS = 64


@pytest.fixture(params=[0, 3, HASH_BITS], ids=lambda bits: f"{bits} bits of hash")
def weakened_hash(request, monkeypatch):
    """Let `factorize` see only the highest bits of each hash, so that many different values share one."""
    kept_bits = request.param
    mask = np.uint64((2**kept_bits - 1) << (HASH_BITS - kept_bits))

    def weak_hash_values(*chunks):
        return hash_values(*chunks) & mask

    monkeypatch.setattr("groupaudit.arrays.factorize.hash_values", weak_hash_values)


def text_of_varied_length(number):
    if number % 999 == 0:
        return ""
    folders = "long/" * (number % 17)
    return f"{folders}{number}"


@pytest.mark.parametrize("make_value", [text_of_varied_length, int])
def test_factorize_is_exact_whatever_the_hash(weakened_hash, make_value):
    numbers = np.random.default_rng(0).integers(60_000, size=150_000).tolist()
    values = [make_value(number) for number in numbers]
    distinct_values = list(dict.fromkeys(values))
    expected_code = {value: code for code, value in enumerate(distinct_values)}
    array = pa.array(values)
    empty_chunk = array[70_001:70_001]

    codes, is_first = factorize([array[:70_001], empty_chunk, array[70_001:]])

    assert codes.tolist() == [expected_code[value] for value in values]
    assert array.filter(is_first).to_pylist() == distinct_values


def test_the_join_is_exact_whatever_the_hash(weakened_hash):
    """Each speaker has ten clips, and the boundary between the sides falls among those of one."""
    ids = [f"clip{number}" for number in range(20_000)]
    members = {"id": ids, "speaker": [number // 10 for number in range(20_000)]}
    manifest = {"id": [*reversed(ids), "stranger"], "split": ["test"] * 9_995 + ["train"] * 10_006}

    report = groupaudit.check(manifest, members=members, config=False)

    assert [(error.rule, error.rows) for error in report.errors] == [("identity-overlap", 10), ("unknown-row", 1)]


@pytest.mark.parametrize(
    ("value", "stored_hash"),
    [
        ("", 0),
        ("a", 4345145384340873131),
        ("x" * 32, 14501340216641424608),
        ("y" * 33, 555707178756714354),
        ("é" * 50, 13018209735660765699),
        (-1, 5913027558503902853),
        (7, 13729206837967610575),
    ],
    ids=["empty", "short", "one window", "just over a window", "several windows", "negative", "positive"],
)
def test_hashes_stay_as_lock_files_hold_them(value, stored_hash):
    assert hash_values(pa.array([value])).tolist() == [stored_hash]


def test_a_shuffled_chain_of_a_million_links():
    nodes = np.random.default_rng(0).permutation(1_000_001).astype(np.int32)
    broken_link = 400_000
    ends = np.delete(nodes[:-1], broken_link)
    other_ends = np.delete(nodes[1:], broken_link)

    roots = components(len(nodes), [(ends, other_ends)])

    _, component_sizes = np.unique(roots, return_counts=True)
    assert sorted(component_sizes) == [400_001, 600_000]


def weight_cut_off_by(node, ends, other_ends, weight):
    """Remove a node, and weigh all but the heaviest of the pieces that its component falls into."""
    size = len(weight)
    component = components(size, [(ends, other_ends)])
    was_connected = (component == component[node]) & (np.arange(size) != node)
    is_kept = (ends != node) & (other_ends != node)
    piece = components(size, [(ends[is_kept], other_ends[is_kept])])
    piece_weights = np.bincount(piece[was_connected], weights=weight[was_connected], minlength=size)
    return piece_weights.sum() - piece_weights.max()


@pytest.mark.parametrize("seed", range(60))
def test_cuts_against_removing_each_node(seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(2, 30)
    link_count = rng.integers(1, 2 * size)
    ends, other_ends = rng.integers(size, size=(2, link_count), dtype=np.int32)
    weight = rng.integers(4, size=size)

    expected = [weight_cut_off_by(node, ends, other_ends, weight) for node in range(size)]

    assert cut_off(ends, other_ends, weight).tolist() == expected


def test_the_worst_pairs_among_many_folds():
    """One speaker is in all 3,000 folds, and two more are in folds 7 and 2500, which makes those the worst pair."""
    folds = list(range(3000))
    own_speakers = [f"s{fold}" for fold in folds]
    table = {
        "speaker": own_speakers + ["everywhere"] * len(folds) + ["x1", "x2", "x1", "x2"],
        "fold": folds + folds + [7, 7, 2500, 2500],
    }

    (finding,) = groupaudit.check(table, config=False).errors

    assert finding.identities == 3
    assert len(finding.pairs) == 100
    assert finding.pairs[0] == (("7", "2500"), 3, (3, 3))
