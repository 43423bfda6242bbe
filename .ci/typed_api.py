"""Calls that mypy must accept or reject. `.ci/run` checks this file, and an unneeded `type: ignore` fails it."""

import groupaudit


def calls() -> None:
    report: groupaudit.Report = groupaudit.check("split.csv", key=["speaker"], missing="exclude")
    report.raise_for_violations()
    groupaudit.check("split.csv", keys=["speaker"])  # type: ignore[call-arg]
    groupaudit.check("split.csv", missing="drop")  # type: ignore[arg-type]
    groupaudit.repair("split.csv", strategy="drop")  # type: ignore[arg-type]
    groupaudit.BlockKFold(5, shuffle=True)  # type: ignore[call-arg]
    groupaudit.chek("split.csv")  # type: ignore[attr-defined]
