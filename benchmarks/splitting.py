"""Measure the searches behind `groupaudit split`.

    python benchmarks/splitting.py [SECTION...] [--meld FILE] [--ptb-xl FILE] [--pairs FILE...]

Needs scikit-learn, splitkit and iterative-stratification. Tables are generated; real ones are added when their paths
are given. Times are CPU seconds.
"""

import argparse
import ast
import csv
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import splitkit
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedGroupKFold  # type: ignore[import-untyped]

from groupaudit import BlockKFold
from groupaudit.arrays import Bools, Floats, Ints
from groupaudit.solve.balance import assign_blocks
from groupaudit.solve.exclusion import cut_blocks
from groupaudit.solve.goal import least_error
from groupaudit.solve.problem import Balance, Problem

Result = TypeVar("Result")

DRAWS = 200
HOLD_OUTS = [(0.8, 0.2), (0.7, 0.1, 0.2), (0.67, 0.33)]


class Table(NamedTuple):
    """Each row's group, and its label or its line of an indicator matrix."""

    groups: Ints
    labels: Ints

    def counts(self) -> Ints:
        """Groups x labels."""
        group_count = self.groups.max() + 1
        label_count = self.labels.max() + 1
        cells = np.bincount(self.groups * label_count + self.labels, minlength=group_count * label_count)
        return cells.reshape(group_count, label_count)


class Meld(NamedTuple):
    speakers: Ints
    episodes: Ints
    emotions: Ints


def timed(call: Callable[[], Result]) -> tuple[Result, float]:
    start = time.process_time()
    return call(), time.process_time() - start


def coded(values: Any) -> Ints:
    _, codes = np.unique(values, return_inverse=True)
    return codes.ravel()


def read_meld(path: Path) -> Meld:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return Meld(
        speakers=coded([row["Speaker"] for row in rows]),
        episodes=coded([f"{row['Season']}/{row['Episode']}" for row in rows]),
        emotions=coded([row["Emotion"] for row in rows]),
    )


def uneven_table(group_count: int, label_count: int, *, seed: int = 0, mean_rows: int = 30) -> Table:
    """Sizes are log-normal, labels are skewed, and each group has its own mix of them."""
    rng = np.random.default_rng(seed)
    sizes = rng.lognormal(0, 1, group_count)
    sizes = np.maximum(1, np.rint(sizes / sizes.mean() * mean_rows)).astype(np.int64)
    counts = rng.multinomial(sizes, rng.dirichlet(3 / np.arange(1, label_count + 1), group_count))
    return Table(*np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), label_count))


def equal_shares(fold_count: int) -> Floats:
    return np.full(fold_count, 1 / fold_count)


def solve(counts: Ints, shares: Floats, seed: int = 0) -> Balance:
    return assign_blocks(Problem(sizes=counts.sum(axis=1), labels=(counts,), shares=shares, seed=seed))


def imbalance(folds: Ints, labels: Ints) -> float:
    counts = Table(folds, labels).counts()
    return float((counts / counts.sum(axis=0)).std(axis=0).mean())


def validator_folds(validator: Any, table: Table) -> Ints:
    folds = np.empty_like(table.groups)
    for fold, (_, test) in enumerate(validator.split(table.groups, table.labels, table.groups)):
        folds[test] = fold
    return folds


def splitkit_folds(table: Table, fold_count: int) -> Ints:
    ratios = {str(fold): 1 / fold_count for fold in range(fold_count)}
    result = splitkit.split(groups=table.groups, y=table.labels, ratios=ratios, seed=0)
    folds = np.empty_like(table.groups)
    for fold, rows in enumerate(result.indices.astuple()):
        folds[rows] = fold
    return folds


def fold_tasks(options: argparse.Namespace) -> Iterator[tuple[str, Table, int]]:
    """A name, a table and a number of folds."""
    for group_count in (50, 100, 200, 500):
        for label_count, fold_count in ((2, 5), (5, 5), (10, 5), (4, 10)):
            table = uneven_table(group_count, label_count, seed=group_count + label_count + fold_count)
            yield f"{group_count} groups, {label_count} labels, {fold_count} folds", table, fold_count
    if options.meld:
        meld = read_meld(options.meld)
        yield "MELD episodes, 5 folds", Table(meld.episodes, meld.emotions), 5


def balance(options: argparse.Namespace) -> None:
    """The imbalance of folds, beside that of two other splitters."""
    print(f"{'imbalance':34}" + "".join(f"{name:>10}" for name in ("floor", "ours", "sklearn", "splitkit", "seconds")))
    excess_ratios = []
    losses = 0
    for name, table, fold_count in fold_tasks(options):
        result, seconds = timed(partial(solve, table.counts(), equal_shares(fold_count)))
        ours = imbalance(result.sides[table.groups], table.labels)
        peers = [
            imbalance(validator_folds(StratifiedGroupKFold(fold_count), table), table.labels),
            imbalance(splitkit_folds(table, fold_count), table.labels),
        ]
        print(f"{name:34}" + "".join(f"{figure:10.5f}" for figure in (result.floor, ours, *peers)) + f"{seconds:10.2f}")
        if ours > min(peers) + 1e-12:
            losses += 1
        if min(peers) > result.floor + 1e-12:
            excess_ratios.append((ours - result.floor) / (min(peers) - result.floor))
    print(f"worse than the better peer on {losses} tables; median share of its excess {np.median(excess_ratios):.2f}")


def flagged_table(group_count: int, label_count: int, *, mean_rows: int) -> Table:
    """A table whose labels are an indicator matrix. Some are rare, and a group's rows tend to have the same ones."""
    rng = np.random.default_rng([group_count, label_count])
    groups = uneven_table(group_count, 1, mean_rows=mean_rows).groups
    prevalence = 0.4 / np.arange(1, label_count + 1)
    chances = rng.beta(prevalence, 1 - prevalence, (group_count, label_count))
    flags = rng.random((len(groups), label_count)) < chances[groups]
    return Table(groups, flags[:, flags.any(axis=0)].astype(np.int64))


def read_ptb_xl(path: Path) -> Table:
    """Patients, and the SCP codes of each recording."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    codes = [ast.literal_eval(row["scp_codes"]) for row in rows]
    names = sorted(set().union(*codes))
    flags = np.array([[name in own for name in names] for own in codes], np.int64)
    return Table(coded([row["patient_id"] for row in rows]), flags)


def flagged_tasks(options: argparse.Namespace) -> Iterator[tuple[str, Table, int]]:
    """A name, a table and a number of folds."""
    for group_count, mean_rows in ((60, 20), (200, 10), (1000, 3), (5000, 2)):
        for label_count, fold_count in ((5, 5), (20, 5), (50, 10)):
            table = flagged_table(group_count, label_count, mean_rows=mean_rows)
            yield f"{group_count} groups, {label_count} labels, {fold_count} folds", table, fold_count
    if options.ptb_xl:
        for fold_count in (5, 10):
            yield f"PTB-XL codes, {fold_count} folds", read_ptb_xl(options.ptb_xl), fold_count


def totals(codes: Ints, flags: Ints) -> Ints:
    """Codes x labels."""
    return np.column_stack([np.bincount(codes, column) for column in flags.T]).astype(np.int64)


def flag_imbalance(folds: Ints, flags: Ints) -> float:
    return float((totals(folds, flags) / flags.sum(axis=0)).std(axis=0).mean())


def iterative_folds(table: Table, fold_count: int, seed: int) -> Ints:
    """iterative-stratification knows no groups, so it is given a line for each, with the labels of all its rows."""
    from iterstrat.ml_stratifiers import MultilabelStratifiedKFold  # type: ignore[import-not-found]

    flags = totals(table.groups, table.labels) > 0
    validator = MultilabelStratifiedKFold(fold_count, shuffle=True, random_state=seed)
    return validator_folds(validator, Table(np.arange(len(flags)), flags))[table.groups]


def multilabel(options: argparse.Namespace) -> None:
    """The imbalance of folds when a row has several labels, beside that of iterative-stratification."""
    print(f"{'imbalance':34}" + "".join(f"{name:>10}" for name in ("bound", "ours", "iterstrat", "ratio", "seconds")))
    ratios = []
    best_ratios = []
    for name, table, fold_count in flagged_tasks(options):
        folds, seconds = timed(partial(validator_folds, BlockKFold(fold_count), table))
        ours = flag_imbalance(folds, table.labels)
        peer = np.median([flag_imbalance(iterative_folds(table, fold_count, seed), table.labels) for seed in range(3)])
        bound = np.mean([least_error(label, equal_shares(fold_count)) for label in totals(*table).T])
        ratios.append(ours / peer)
        best_ratios.append(bound / peer)
        print(f"{name:34}{bound:10.5f}{ours:10.5f}{peer:10.5f}{ratios[-1]:10.2f}{seconds:10.2f}")
    print(f"share of its imbalance: median {np.median(ratios):.2f}, highest {max(ratios):.2f}")
    print(f"no split could have a median below {np.median(best_ratios):.3f}")


def chances_by_fifth(tested: Bools, ranked_by: NDArray[Any]) -> str:
    """How often blocks were tested, from the lowest fifth of them to the highest."""
    fifths = np.array_split(np.argsort(ranked_by, kind="stable"), 5)
    return " ".join(f"{tested[:, blocks].mean():.1%}" for blocks in fifths)


def fairness_of_labels(_: argparse.Namespace) -> None:
    """How often new blocks are tested under three label columns, and with half of the blocks kept from before."""
    shares = np.array([0.8, 0.2])
    for group_count in (60, 300):
        table = flagged_table(group_count, 12, mean_rows=10)
        sizes = np.bincount(table.groups)
        rng = np.random.default_rng(0)
        codes = totals(*table)
        classes = [np.eye(count, dtype=np.int64)[rng.integers(count, size=group_count)] for count in (2, 10)]
        labels = (codes, *(matrix * sizes[:, None] for matrix in classes))
        rarity = (codes / codes.sum(axis=0)).sum(axis=1) / sizes
        is_old = np.arange(group_count) % 2 == 0
        pins = {
            "nothing kept": np.full(group_count, -1),
            "half kept": np.where(is_old, np.arange(group_count) % 10 == 0, -1),
            "half kept, all in train": np.where(is_old, 0, -1),
        }
        for name, pinned in pins.items():
            problem = Problem(sizes=sizes, shares=shares, labels=labels, pinned=pinned)
            new = problem.free
            draws = [assign_blocks(problem._replace(seed=seed)).sides for seed in range(DRAWS)]
            tested = np.array(draws)[:, new] == 1
            due = (shares[1] * sizes.sum() - sizes[pinned == 1].sum()) / sizes[new].sum()
            chances = tested.mean(axis=0)
            print(
                f"{group_count} groups, {name}: due {due:.1%}, single blocks {chances.min():.0%} to {chances.max():.0%}"
            )
            print(f"  by size   {chances_by_fifth(tested, sizes[new])}")
            print(f"  by rarity {chances_by_fifth(tested, rarity[new])}")


def process_seconds(*words: str) -> float:
    """The least CPU time of three runs of a command."""
    seconds = []
    for _ in range(3):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([sys.executable, "-m", "groupaudit", *words, "--no-config"], check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(seconds)


def five_labels(_: argparse.Namespace) -> None:
    """The whole `split` command on 1,000,000 rows with five labels, beside `check` of what it writes."""
    rng = np.random.default_rng(0)
    row_count = 1_000_000
    patient_count = 100_000
    patients = rng.integers(patient_count, size=row_count)
    labels = {
        "dx": rng.integers(8, size=row_count),
        "sex": rng.integers(2, size=patient_count)[patients],
        "clinic": rng.integers(20, size=patient_count)[patients],
        "age": rng.normal(60, 15, patient_count).round(1)[patients],
        "codes": pa.ListArray.from_arrays(np.arange(row_count + 1) * 2, rng.integers(30, size=2 * row_count)),
    }
    flags = [f"--label={name}" for name in labels]
    with tempfile.TemporaryDirectory() as folder:
        table = f"{folder}/table.parquet"
        output = f"{folder}/split.parquet"
        pq.write_table(pa.table({"id": np.arange(row_count), "patient": patients, **labels}), table)
        for request in ("--folds=5", "--sizes=train=0.8,test=0.2"):
            splitting = process_seconds("split", table, request, *flags, "-o", output, "--force")
            checking = process_seconds("check", output)
            print(f"{request}: {splitting:.2f} s, and check {checking:.2f} s: {splitting / checking:.1f} times")


def fairness(_: argparse.Namespace) -> None:
    """How often blocks are tested, from the smallest fifth of them to the largest, and how well sizes are met."""
    for group_count in (30, 100, 1000):
        counts = uneven_table(group_count, 3).counts()
        sizes = counts.sum(axis=1)
        for shares in HOLD_OUTS:
            test = len(shares) - 1
            tested = np.array([solve(counts, np.array(shares), seed).sides == test for seed in range(DRAWS)])
            chances = chances_by_fifth(tested, sizes)
            furthest = np.abs(tested @ sizes / sizes.sum() - shares[test]).max()
            print(f"{group_count:,} groups, {shares}: tested {chances}; size off by at most {furthest:.1%}")


def speed(_: argparse.Namespace) -> None:
    """The time for many groups, labels and folds."""
    table = uneven_table(20_000, 5)
    for validator in (BlockKFold(5), StratifiedGroupKFold(5)):
        folds, seconds = timed(partial(validator_folds, validator, table))
        name = type(validator).__name__
        print(f"{name}, 20,000 groups: {seconds:.2f} s, imbalance {imbalance(folds, table.labels):.7f}")
    for group_count, mean_rows, label_count, fold_count in (
        (1_000_000, 3, 2, 5),
        (20_000, 30, 500, 5),
        (20_000, 30, 5, 100),
        (20_000, 30, 500, 100),
    ):
        counts = uneven_table(group_count, label_count, mean_rows=mean_rows).counts()
        result, seconds = timed(partial(solve, counts, equal_shares(fold_count)))
        reached = f"imbalance {result.imbalance:.7f}, bound {result.bound:.7f}"
        print(f"{group_count:,} groups, {label_count} labels, {fold_count} folds: {seconds:.2f} s, {reached}")


def crossed_tables(options: argparse.Namespace) -> Iterator[tuple[str, Ints]]:
    """Tables with two identities a row. In the generated ones, 5% of rows reach outside their community."""
    rng = np.random.default_rng(0)
    for row_count in (10_000, 1_000_000):
        people = rng.integers(row_count // 10, size=row_count)
        communities = np.where(rng.random(row_count) < 0.05, rng.permutation(people), people) // 50
        devices = communities * 20 + rng.integers(20, size=row_count)
        yield f"{row_count:,} generated rows", np.column_stack([people, row_count + devices])
    if options.meld:
        meld = read_meld(options.meld)
        yield "MELD speakers and episodes", np.column_stack([meld.speakers, meld.speakers.max() + 1 + meld.episodes])
    if options.pairs:
        names = [name for path in options.pairs for name in path.read_text().split()]
        yield "pooled pairs", coded(names).reshape(-1, 2)


def share_excluded(table: Ints, shares: Floats, seed: int) -> float:
    """The share of rows that one cut excludes, with rows and identities renumbered by the seed."""
    rng = np.random.default_rng(seed)
    identities = rng.permutation(coded(table).max() + 1)[coded(rng.permutation(table))]
    rows = np.arange(len(table)).repeat(2)
    cut = cut_blocks(rows, identities, np.ones(len(table), dtype=np.int64), shares, seed)
    return 1.0 if cut is None else float(np.mean(cut < 0))


def exclusion(options: argparse.Namespace) -> None:
    """The rows that it costs to cut one giant block."""
    for name, table in crossed_tables(options):
        seeds = range(options.seeds if len(table) < 100_000 else 1)
        for sizes, shares in (("80/20", np.array([0.8, 0.2])), ("5 folds", equal_shares(5))):
            lost, seconds = zip(*(timed(partial(share_excluded, table, shares, seed)) for seed in seeds), strict=True)
            print(f"{name}, {sizes}: {min(lost):.2%} to {max(lost):.2%} excluded, {max(seconds):.1f} s")


def main() -> None:
    sections = {
        section.__name__: section
        for section in (balance, multilabel, fairness, fairness_of_labels, speed, five_labels, exclusion)
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(sections)}; all by default")
    parser.add_argument("--meld", type=Path, help="MELD's training file")
    parser.add_argument("--ptb-xl", type=Path, help="PTB-XL's ptbxl_database.csv")
    parser.add_argument("--pairs", type=Path, nargs="+", help="files with two names a line, pooled into one table")
    parser.add_argument("--seeds", type=int, default=5, help="renumbered runs of each exclusion")
    parser.add_argument("--no-metis", action="store_true", help="exclude rows as if pymetis were not installed")
    options = parser.parse_args()
    if options.no_metis:
        sys.modules["pymetis"] = None  # type: ignore[assignment]
    unknown = set(options.sections) - set(sections)
    if unknown:
        parser.error(f"no such section: {', '.join(sorted(unknown))}")
    warnings.simplefilter("ignore", UserWarning)
    for name in options.sections or sections:
        sections[name](options)


if __name__ == "__main__":
    main()
