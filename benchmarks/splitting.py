"""Measure the two searches behind `groupaudit split`.

    python benchmarks/splitting.py [balance] [speed] [exclusion] [--meld train_sent_emo.csv] [--pairs FILE...]

Needs scikit-learn and splitkit. Tables are generated; real ones are added when their paths are given.
"""

import argparse
import csv
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import splitkit
from sklearn.model_selection import StratifiedGroupKFold  # type: ignore[import-untyped]

from groupaudit import BlockKFold
from groupaudit.solve.balance import assign_blocks
from groupaudit.solve.exact import Ints
from groupaudit.solve.exclusion import cut_blocks

T = TypeVar("T")


def timed(call: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    return call(), time.perf_counter() - start


def code(values: Any) -> Ints:
    return np.unique(values, return_inverse=True)[1].ravel()


def uneven_groups(count: int, labels: int, seed: int, mean_rows: int = 30) -> tuple[Ints, Ints]:
    """Each row's group and label. Sizes are log-normal, labels are skewed, and each group has its own mix."""
    rng = np.random.default_rng(seed)
    sizes = rng.lognormal(0, 1, count)
    sizes = np.maximum(1, np.rint(sizes / sizes.mean() * mean_rows)).astype(np.int64)
    counts = rng.multinomial(sizes, rng.dirichlet(3 / np.arange(1, labels + 1), count))
    return np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), labels)


def tabulate(groups: Ints, labels: Ints) -> Ints:
    shape = groups.max() + 1, labels.max() + 1
    return np.bincount(groups * shape[1] + labels, minlength=shape[0] * shape[1]).reshape(shape)


def imbalance(folds: Ints, labels: Ints) -> float:
    counts = tabulate(folds, labels)
    return float((counts / counts.sum(axis=0)).std(axis=0).mean())


def our_folds(groups: Ints, labels: Ints, k: int) -> Ints:
    return folds_from(BlockKFold(k), groups, labels)


def sklearn_folds(groups: Ints, labels: Ints, k: int) -> Ints:
    return folds_from(StratifiedGroupKFold(k), groups, labels)


def folds_from(validator: Any, groups: Ints, labels: Ints) -> Ints:
    folds = np.empty_like(groups)
    for fold, (_, test) in enumerate(validator.split(groups, labels, groups)):
        folds[test] = fold
    return folds


def splitkit_folds(groups: Ints, labels: Ints, k: int) -> Ints:
    result = splitkit.split(groups=groups, y=labels, ratios={str(fold): 1 / k for fold in range(k)}, seed=0)
    folds = np.empty_like(groups)
    for fold, rows in enumerate(result.indices.astuple()):
        folds[rows] = fold
    return folds


def read_meld(path: Path) -> tuple[Ints, Ints, Ints]:
    """Each row's speaker, episode and emotion."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = [(r["Speaker"], f"{r['Season']}/{r['Episode']}", r["Emotion"]) for r in csv.DictReader(file)]
    speakers, episodes, emotions = map(code, zip(*rows, strict=True))
    return speakers, episodes, emotions


def balance(args: argparse.Namespace) -> None:
    tables = {
        f"{count} groups, {labels} labels, {k} folds": (*uneven_groups(count, labels, count + labels + k), k)
        for count in (50, 100, 200, 500)
        for labels, k in ((2, 5), (5, 5), (10, 5), (4, 10))
    }
    if args.meld:
        tables["MELD episodes, 5 folds"] = (*read_meld(args.meld)[1:], 5)
    print(f"{'imbalance':34}" + "".join(f"{name:>10}" for name in ("floor", "ours", "sklearn", "splitkit", "seconds")))
    ratios, worse = [], 0
    for name, (groups, labels, k) in tables.items():
        result, seconds = timed(partial(assign_blocks, tabulate(groups, labels), np.full(k, 1 / k), 0))
        ours = imbalance(result.sides[groups], labels)
        peers = [imbalance(peer(groups, labels, k), labels) for peer in (sklearn_folds, splitkit_folds)]
        print(f"{name:34}" + "".join(f"{x:10.5f}" for x in (result.floor, ours, *peers)) + f"{seconds:10.2f}")
        worse += ours > min(peers) + 1e-12
        if min(peers) > result.floor + 1e-12:
            ratios.append((ours - result.floor) / (min(peers) - result.floor))
    print(f"worse than the better peer on {worse} of {len(tables)}; median share of its excess {np.median(ratios):.2f}")


def speed(_: argparse.Namespace) -> None:
    groups, labels = uneven_groups(20_000, 5, 0)
    for splitter in (our_folds, sklearn_folds):
        folds, seconds = timed(partial(splitter, groups, labels, 5))
        print(f"{splitter.__name__}, 20,000 groups: {seconds:.2f} s, imbalance {imbalance(folds, labels):.7f}")
    for count, width, k in ((1_000_000, 2, 5), (20_000, 500, 5), (20_000, 5, 100), (20_000, 500, 100)):
        counts = tabulate(*uneven_groups(count, width, 0, 3 if count > 20_000 else 30))
        result, seconds = timed(partial(assign_blocks, counts, np.full(k, 1 / k), 0))
        reached = f"imbalance {result.imbalance:.7f}, bound {result.bound:.7f}"
        print(f"{count:,} groups, {width} labels, {k} folds: {seconds:.2f} s, {reached}")


def crossed_tables(args: argparse.Namespace) -> Iterator[tuple[str, Ints]]:
    """Tables with two identities a row. In the generated ones, 5% of rows reach outside their community."""
    rng = np.random.default_rng(0)
    for count in (10_000, 1_000_000):
        people = rng.integers(count // 10, size=count)
        devices = np.where(rng.random(count) < 0.05, rng.permutation(people), people) // 50 * 20
        yield f"{count:,} generated rows", np.column_stack([people, count + devices + rng.integers(20, size=count)])
    if args.meld:
        speakers, episodes, _ = read_meld(args.meld)
        yield "MELD speakers and episodes", np.column_stack([speakers, speakers.max() + 1 + episodes])
    if args.pairs:
        yield "pooled pairs", code([name for path in args.pairs for name in path.read_text().split()]).reshape(-1, 2)


def exclusion(args: argparse.Namespace) -> None:
    for name, table in crossed_tables(args):
        rows, weights = np.arange(len(table)).repeat(2), np.ones(len(table), dtype=np.int64)
        for sizes, shares in (("80/20", np.array([0.8, 0.2])), ("5 folds", np.full(5, 0.2))):
            lost, slowest = [], 0.0
            for seed in range(args.seeds if len(table) < 100_000 else 1):
                rng = np.random.default_rng(seed)
                identities = rng.permutation(code(table).max() + 1)[code(rng.permutation(table))]
                cut, seconds = timed(partial(cut_blocks, rows, identities, weights, shares, seed))
                lost.append(1.0 if cut is None else float(np.mean(cut < 0)))
                slowest = max(slowest, seconds)
            print(f"{name}, {sizes}: {min(lost):.2%} to {max(lost):.2%} excluded, {slowest:.1f} s")


def main() -> None:
    sections = {section.__name__: section for section in (balance, speed, exclusion)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(sections)}; all by default")
    parser.add_argument("--meld", type=Path, help="MELD's training file")
    parser.add_argument("--pairs", type=Path, nargs="+", help="files with two names a line, pooled into one table")
    parser.add_argument("--seeds", type=int, default=5, help="renumbered runs of each exclusion")
    args = parser.parse_args()
    if unknown := set(args.sections) - set(sections):
        parser.error(f"no such section: {', '.join(sorted(unknown))}")
    warnings.simplefilter("ignore", UserWarning)
    for name in args.sections or sections:
        sections[name](args)


if __name__ == "__main__":
    main()
