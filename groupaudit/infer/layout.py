"""Which columns put rows on sides, in folds and in splits."""

from collections.abc import Sequence
from typing import NamedTuple

from groupaudit.errors import AuditError
from groupaudit.infer.inputs import Derivation, Frame, no_such_column
from groupaudit.infer.paths import FOLD, SIDE, SPLIT, read_paths
from groupaudit.infer.vocabulary import FOLDS, SIDES, convention
from groupaudit.model.names import column_name, side_name
from groupaudit.spec.options import Options
from groupaudit.wording import listed


class Layout(NamedTuple):
    sides: tuple[str, ...] = ()
    fold: str | None = None
    fold_guessed: bool = False
    per: tuple[str, ...] = ()
    inner: str | None = None
    renames: dict[str, str] = {}  # noqa: RUF012
    rest: str | None = None
    echoes: tuple[str, ...] = ()
    """Recognised side columns that must agree with the sides that the files give."""
    recognised: tuple[str, ...] = ()

    @property
    def columns(self) -> list[str]:
        return [*self.sides, *filter(None, [self.fold, self.inner]), *self.per, *self.echoes]


def plan_layout(options: Options, manifest: Frame, free: list[str], has_members: bool) -> Layout:
    """`free` lists the manifest's columns that no option has claimed."""
    read_paths(manifest, split_given=bool(options.split), rest_given=options.rest is not None)
    sides, per = list(dict.fromkeys(map(column_name, options.split))), list(map(column_name, options.per))
    fold, inner = (name and column_name(name) for name in (options.fold, options.inner))
    named: dict[str, Sequence[str | None]] = {"--split": sides, "--per": per, "--fold": [fold], "--inner": [inner]}
    for option, columns in named.items():
        for wanted in filter(None, columns):
            if not manifest.has(wanted):
                raise no_such_column(wanted, option, [manifest])
    if options.rest is not None and not has_members:
        raise AuditError("--rest places the rows of a membership table, and none was given", "Add -m PATH.")

    recognised, echoes = [], [column for column in free if convention(column, SIDES)]
    sideless = Frame([source for source in manifest.sources if SIDE not in source.made])
    if sideless.sources and not sides and (only := _only(echoes, "side", "--split")):
        sides, recognised = [only], [f"--split {only}"]
    if manifest.has(SIDE):
        if len(sides) > bool(sideless.sources):
            raise AuditError("The files name their sides, so --split has no use", "Drop --split, or the side names.")
        if sideless.sources and not sides:
            raise AuditError(
                f"{sideless.name} has no side, while other files do",
                "Name it, as in test=PATH, or pass a membership table with -m.",
            )
        for source in sideless.sources:
            sideless.require(sides[0], "--split")
            source.made[SIDE] = Derivation(sides[0], None)
        sides = [SIDE]
        if all(source.named_side is not None for source in manifest.sources):
            echoes = []  # the user has overruled them, and the report lists them as not checked
    else:
        echoes = []
        for column in sides:
            manifest.require(
                column, "--split", "Name each file's side, as in train=PATH." if manifest.has(column) else ""
            )

    guessed = fold is None
    if guessed and (fold := _only([column for column in free if convention(column, FOLDS)], "fold", "--fold")):
        recognised.append(f"--fold {fold}")
    if fold is None and manifest.has(FOLD) and "@path" not in per:
        fold = FOLD
    if not sides and not fold:
        raise AuditError(
            f"Nothing in {manifest.name} says which side each row is on",
            "Name the column with --split or --fold, or give a file for each side, as in train=PATH test=PATH. "
            "A file with no header needs --columns, as in --columns id,split.",
            quoted=f"columns: {listed(manifest.columns, 30)}",
        )
    return Layout(
        sides=tuple(sides),
        fold=fold,
        fold_guessed=guessed,
        per=(*[SPLIT] * manifest.has(SPLIT), *dict.fromkeys(per)),
        inner=inner,
        renames=_renames(options.side),
        rest=options.rest and side_name(options.rest),
        echoes=tuple(echoes),
        recognised=tuple(recognised),
    )


def _only(candidates: list[str], what: str, option: str) -> str | None:
    if len(candidates) > 1:
        raise AuditError(
            f"The {what} could be in {' or '.join(candidates)}", f"Choose, as in {option} {candidates[0]}."
        )
    return candidates[0] if candidates else None


def _renames(specs: tuple[str, ...]) -> dict[str, str]:
    renames: dict[str, str] = {}
    for spec in specs:
        name, equals, values = spec.partition("=")
        if not equals or not name.strip():
            raise AuditError("--side takes NAME=VALUES", "For example: --side train=1,2,3.", quoted=spec)
        for value in map(side_name, values.split(",")):
            if renames.setdefault(value, side_name(name)) != side_name(name):
                raise AuditError(
                    "--side puts one value on two sides", quoted=f"{value!r} on both {renames[value]} and {name}"
                )
    return renames
