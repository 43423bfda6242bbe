"""Calls that mypy must accept or reject. `.ci/run` checks this file, and an unneeded `type: ignore` fails it."""

import groupaudit


def calls() -> None:
    report: groupaudit.Report = groupaudit.check("split.csv", key=["speaker"], missing="exclude")
    report.raise_for_violations()
    everything: groupaudit.Report | groupaudit.Audits = groupaudit.check()
    everything.raise_for_violations()
    report = groupaudit.check()  # type: ignore[assignment]
    groupaudit.check("split.csv", keys=["speaker"])  # type: ignore[call-overload]
    groupaudit.check("split.csv", missing="drop")  # type: ignore[call-overload]
    groupaudit.repair("split.csv", strategy="drop")  # type: ignore[arg-type]
    groupaudit.BlockKFold(5, shuffle=True)  # type: ignore[call-arg]
    groupaudit.chek("split.csv")  # type: ignore[attr-defined]
