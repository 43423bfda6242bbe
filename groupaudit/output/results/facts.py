"""What a command read and what it took for granted, with long values cut short."""

from collections import defaultdict
from collections.abc import Iterable

from groupaudit.model.findings import plain
from groupaudit.model.interpretation import Input, Interpretation
from groupaudit.model.names import without_repeats
from groupaudit.output.document import Grid, abridged, soft
from groupaudit.wording import counted, listed, shortened

MOST_SIDES = 12
MOST_FILES = 3
_MOST_SHAPES = 2
_MOST_COLUMNS = 8

Fact = tuple[str, str]
"""A name, and what is said of it. One that says nothing is not shown."""


def facts_table(facts: Iterable[Fact]) -> Grid:
    return Grid([], [[soft(name), text] for name, text in facts if text], kind="facts")


def joined(phrases: Iterable[str], separator: str = "; ") -> str:
    """Join phrases that may quote long values, such as the parts of the claim."""
    return separator.join(map(abridged, phrases))


def names(values: Iterable[str], most: int = MOST_SIDES) -> str:
    """List the first few values, each cut short."""
    return listed([shortened(value) for value in values], most)


def assumptions(read: Interpretation) -> list[Fact]:
    """Say what a command took for granted beyond its flags: its config, what it recognised, and then any notes."""
    config = read.config or ""
    if read.dropped_keys:
        config += f" (flags dropped its keys: {names(read.dropped_keys)})"
    notes = [("note", abridged(note)) for note in read.notes]
    return [("config", config), ("recognised", joined(read.recognised, " ")), *notes]


def assumptions_as_json(read: Interpretation) -> dict[str, object]:
    return {name: plain(getattr(read, name)) for name in ("config", "dropped_keys", "recognised", "notes")}


def input_facts(read: Interpretation) -> list[Fact]:
    """Name the files of each side, and the manifests and membership tables."""
    by_role: dict[str, list[Input]] = defaultdict(list)
    for file in read.inputs:
        by_role[file.side or file.kind].append(file)
    facts = []
    for role, files in by_role.items():
        paths = [abridged(file.path) for file in files]
        shapes = without_repeats(abridged(file.shape) for file in files)
        facts.append((shortened(role), f"{listed(paths, MOST_FILES)} ({listed(shapes, _MOST_SHAPES)})"))
    if len(facts) > MOST_SIDES:
        facts[MOST_SIDES - 1 : -1] = [("...", f"{len(facts) - MOST_SIDES:,} more sides")]
    return facts


def not_checked(read: Interpretation) -> str:
    """Name the columns, rows and files that played no part."""
    parts = []
    if read.unchecked_columns:
        noun = "column" if len(read.unchecked_columns) == 1 else "columns"
        parts.append(f"{noun} {names(read.unchecked_columns, _MOST_COLUMNS)}")
    if read.unlisted_rows:
        parts.append(f"{counted(read.unlisted_rows, 'membership row')} that no manifest lists")
    if read.skipped_files:
        parts.append(f"files {listed(read.skipped_files, MOST_FILES)}")
    return "; ".join(parts)
