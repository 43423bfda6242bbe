"""The commands as functions, for paths, DataFrames and Arrow tables. The command line calls these.

Each takes the command's options as keywords, with `_` for `-`, and given paths it reads the nearest config file unless
`config=False`. Each raises AuditError if nothing could be concluded.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal, Unpack, overload

from groupaudit.commands import spec_in_force
from groupaudit.formats.writing.files import refuse_overwrite
from groupaudit.model.names import Strings, without_repeats
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.objects import as_manifests
from groupaudit.spec.options import (
    ACCEPTED,
    CheckOptions,
    CommonOptions,
    Data,
    Path,
    RepairOptions,
    SideOptions,
    SplitOptions,
    Texts,
)
from groupaudit.spec.settle import check_flags, settle

if TYPE_CHECKING:
    from groupaudit.output.results.blocks import BlockReport
    from groupaudit.output.results.inspection import Inspection
    from groupaudit.output.results.locked import Locked, Locks
    from groupaudit.output.results.outcome import Outcome
    from groupaudit.output.results.report import Audits, Report
    from groupaudit.output.results.scores import Scores

Positions = Iterable[object]


@overload
def check(data: None = None, *, splits: None = None, **options: Unpack[CheckOptions]) -> "Report | Audits": ...
@overload
def check(data: Data = ..., *, splits: Positions | None = None, **options: Unpack[CheckOptions]) -> "Report": ...
def check(data: Data = None, *, splits: Positions | None = None, **options: Unpack[CheckOptions]) -> "Report | Audits":
    """Audit a split, or with no `data` whatever the config file names.

    Parameters
    ----------
    data
        The manifest: a path, a DataFrame or an Arrow table; a list of them; or a dict of them by side.
    splits
        The positions of a split's rows, as `(train, test)` or a dict by side; or several such, as a cross-validator
        yields. A side may be an object with `.indices`. `data` then holds only the identities.
    **options
        The options of `groupaudit check`, such as `key=["speaker", "device"]`.

    Returns
    -------
    Report
        It is true if the split passes. A violation is a finding in it, and not an exception.
    Audits
        If the config has `[[audit]]` tables, and neither `data` nor `audit` is given. It is true if all of them pass.

    Examples
    --------
    >>> report = check({"speaker": ["ann", "ann", "bob"], "split": ["train", "test", "test"]})
    >>> report.passed
    False
    >>> report.errors[0].message
    'speaker ann is in train and test: 1 of 2 test rows (50%)'
    """
    from groupaudit.commands.check import check_as_given

    return check_as_given(_given("check", data, options), splits)


def inspect(
    data: Data = None, *, output: Path | None = None, force: bool = False, **options: Unpack[SideOptions]
) -> "Inspection":
    """Say which columns could be identities, and which claims the split supports.

    Parameters
    ----------
    data
        A folder to work out, or a manifest as for `check`.
    output, force
        A config file to write, if the claim is sure or an option states it; and whether it may replace another.
    **options
        The options of `groupaudit inspect`.

    Returns
    -------
    Inspection
        Its `candidates` come likeliest first, its `command` audits the first, and `sure` says if that is certain.

    Examples
    --------
    >>> table = {"wearer": ["ann", "ann", "bob", "bob"], "split": ["train", "train", "test", "test"]}
    >>> [(rung.key, rung.verdict) for rung in inspect(table).ladder]
    [('wearer', 'holds')]
    """
    from groupaudit.commands import inspect as command

    with _spec("inspect", data, options, output, force) as spec:
        return command.inspect(spec)


def blocks(
    data: Data = None,
    *,
    between: tuple[str | int, str | int] | None = None,
    output: Path | None = None,
    force: bool = False,
    **options: Unpack[CommonOptions],
) -> "BlockReport":
    """Find the blocks of a table that has no split yet, and what holds them together.

    Parameters
    ----------
    data
        The table, in any form that `check` takes.
    between
        Two row ids. The result then has the shortest chain of shared identities between those rows.
    output, force
        A file to write the table to, with the column `block`; and whether it may replace another.
    **options
        The options of `groupaudit blocks`.

    Returns
    -------
    BlockReport
        Its `groups` has the block of each row, to pass as `groups=` to any splitter.

    Examples
    --------
    >>> blocks({"speaker": ["ann", "bob", "cy"], "device": ["x", "x", "y"]}).groups.tolist()
    [0, 0, 1]
    """
    from groupaudit.commands import blocks as command

    with _spec("blocks", data, options, output, force) as spec:
        return command.blocks(spec, between)


def split(
    data: Data = None,
    *,
    folds: int | None = None,
    sizes: str | Mapping[str, float] | None = None,
    leave_one_out: bool = False,
    repeats: int | None = None,
    keep: Data = None,
    max_exclude: float | None = None,
    seed: int | None = None,
    output: Path | None = None,
    force: bool = False,
    **options: Unpack[SplitOptions],
) -> "Outcome":
    """Draw a split of whole blocks, with labels balanced.

    Parameters
    ----------
    data
        The table, in any form that `check` takes.
    folds, sizes, leave_one_out
        Give one: a number of folds, a share of the rows for each side, or a fold for each block. With
        both `sizes` and `folds`, the folds lie within train. Under `time` the sides follow in time, and `folds`
        walks forward.
    repeats
        How many draws to make.
    keep
        An earlier manifest. What it lists keeps its side, and only the rest is drawn.
    max_exclude
        The share of the rows that may be excluded to reach the sizes.
    seed
        The same seed gives the same split. The default is 0.
    output, force
        A file to write the table to, with its new column; and whether it may replace another.
    **options
        The options of `groupaudit split`.

    Returns
    -------
    Outcome
        Its `assignment` has the side of each row. If no split would pass `check`, ViolationError is raised.

    Examples
    --------
    >>> table = {"speaker": ["ann", "ann", "ann", "bob"]}
    >>> split(table, sizes={"train": 0.75, "test": 0.25}).assignment.tolist()
    ['train', 'train', 'train', 'test']
    """
    from groupaudit.commands.split import split as command
    from groupaudit.spec.request import parse_request

    request = parse_request(
        folds=folds, sizes=sizes, leave_one_out=leave_one_out, max_exclude=max_exclude, seed=seed, repeats=repeats
    )
    with _spec("split", data, options, output, force) as spec:
        return command.split(spec, request, keep)


def repair(
    data: Data = None,
    *,
    strategy: Literal["drop-train", "drop-test", "move"],
    output: Path | None = None,
    force: bool = False,
    **options: Unpack[RepairOptions],
) -> "Outcome":
    """Mend a split with the least change.

    Parameters
    ----------
    data
        The manifest, as for `check`.
    strategy
        Exclude the training rows that leak, or the test rows that do, or move each block to where most of it is.
    output, force
        A file to write the table to, with its new column; and whether it may replace another.
    **options
        The options of `groupaudit repair`.

    Returns
    -------
    Outcome
        Its `assignment` has the new side of each row. If the result would not pass, ViolationError is raised.

    Examples
    --------
    >>> table = {"speaker": ["ann", "bob", "bob"], "split": ["train", "train", "test"]}
    >>> repair(table, strategy="drop-train").assignment.tolist()
    ['train', 'excluded', 'test']
    """
    from groupaudit.commands.split import repair as command

    with _spec("repair", data, options, output, force) as spec:
        return command.repair(spec, strategy)


def score(
    data: Data = None,
    *,
    prediction: Texts,
    by: Texts | None = None,
    metric: Texts | None = None,
    positive: str | float | None = None,
    unit: str | None = None,
    threshold: float | None = None,
    **options: Unpack[SideOptions],
) -> "Scores":
    """Score saved predictions, with an interval that counts people and not rows.

    Parameters
    ----------
    data
        A manifest with labels and predictions. A list of them gives a ladder, with the gap at each step, and a
        dict of them names its rungs.
    prediction
        The column of predictions. Several are scored on the same rows, and compared.
    by
        Columns by whose values the score is also given, such as the site.
    metric
        What to measure: one or more of the names that `groupaudit score --help` lists. The default is accuracy.
    positive
        The positive class, for which a high rating stands. Numbers, booleans, and yes and no need none.
    unit
        A key or a column whose identities are scored in place of rows.
    threshold
        The rating from which a metric of classes takes the prediction to be the positive class.
    **options
        The options of `groupaudit score`.

    Returns
    -------
    Scores
        Its `evaluations` has an entry for each metric, manifest and column of predictions, in that order.

    Examples
    --------
    >>> table = {"user": ["a", "b", "c"], "split": ["train", "test", "test"], "label": [0, 0, 1], "guess": [0, 0, 0]}
    >>> score(table, prediction="guess").evaluations[0].by_row
    0.5
    """
    from groupaudit.commands import score as command

    metrics = tuple(without_repeats(_texts_of(metric or "accuracy")))
    positive = None if positive is None else str(positive)
    asked = command.Asked(_texts_of(prediction), _texts_of(by), metrics, positive, unit, threshold)
    with _spec("score", data, options) as spec:
        return command.score(spec, asked)


@overload
def lock(
    data: Data = None,
    *,
    output: Path,
    freeze: Texts | None = None,
    force: bool = False,
    splits: Positions | None = None,
    **options: Unpack[SideOptions],
) -> "Locked": ...
@overload
def lock(
    data: Data = None, *, freeze: Texts | None = None, force: bool = False, **options: Unpack[SideOptions]
) -> "Locked | Locks": ...
def lock(
    data: Data = None,
    *,
    output: Path | None = None,
    freeze: Texts | None = None,
    force: bool = False,
    splits: Positions | None = None,
    **options: Unpack[SideOptions],
) -> "Locked | Locks":
    """Write the fingerprints that `check(..., lock=output)` compares a split with.

    Parameters
    ----------
    data, splits
        The manifest, as for `check`.
    output, force
        The lock file to write, if not those that the config names; and whether it may replace another.
    freeze
        The only sides to lock, so that the others may grow. A lock that is replaced keeps its own choice.
    **options
        The options of `groupaudit lock`.

    Returns
    -------
    Locked
        Its `fingerprint` is the one that reports on the same data give.
    Locks
        If the config has `[[audit]]` tables, and none of `data`, `output` and `audit` is given. Its `locks` has each.

    Examples
    --------
    >>> table = {"speaker": ["ann", "ann", "bob"], "split": ["train", "train", "test"]}
    >>> locked = lock(table, output="split.lock")
    >>> check(table, lock="split.lock").fingerprint == locked.fingerprint
    True
    """
    from groupaudit.commands.lock import lock_as_given

    path = None if output is None else os.fspath(output)
    return lock_as_given(_given("lock", data, options), path, _texts_of(freeze), splits, force=force)


def _texts_of(texts: Texts | None) -> Strings:
    if isinstance(texts, str):
        return (texts,)
    return tuple(texts or ())


def _given(command: str, data: Data, options: Mapping[str, object]) -> Mapping[str, object]:
    """Check the arguments of a call, and give them as flags. The command line has its manifests among the options."""
    if data is not None:
        options = {**options, "manifest": as_manifests(data)}
    return check_flags(options, ACCEPTED[command])


@contextmanager
def _spec(
    command: str,
    data: Data,
    options: Mapping[str, object],
    output: Path | None = None,
    force: bool = False,
) -> Iterator[AuditSpec]:
    """Give the spec of a call. Its `output` must not be the baseline."""
    with spec_in_force(settle(_given(command, data, options))) as spec:
        spec.output = None if output is None else os.fspath(output)
        spec.force = force
        if spec.output and spec.baseline:
            refuse_overwrite(spec.output, [spec.baseline], force=True)
        yield spec
