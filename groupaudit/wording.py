"""Small phrases that errors and reports share."""

from collections.abc import Iterable, Sequence

_PLURALS = {"person": "people", "child": "children", "family": "families", "study": "studies", "identity": "identities"}
LONGEST_VALUE = 80
"""How many characters of one value a report for people shows."""


def shortened(text: str, most: int = LONGEST_VALUE) -> str:
    """Cut the middle out of a long value. Both ends stay, since paths and ids often differ only at one of them."""
    if len(text) <= most:
        return text
    gap = "..."
    tail = (most - len(gap)) // 2
    head = most - len(gap) - tail
    return text[:head] + gap + text[-tail:]


def listed(items: Sequence[object], most: int = 12) -> str:
    """Name the first few items of a list that may be very long, as in "a, b and 7 more"."""
    shown = ", ".join(map(str, items[:most]))
    if len(items) <= most:
        return shown
    return f"{shown} and {len(items) - most:,} more"


def in_words(items: Sequence[str]) -> str:
    """Name all the items, as in "a, b and c"."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """Suggest the closest choice, in a sentence that ends with a space. The text is empty if none is close."""
    from difflib import get_close_matches

    matches = get_close_matches(word, choices, n=1)
    return f"Did you mean {matches[0]!r}? " if matches else ""


def counted(number: int, noun: str, plural: str = "") -> str:
    """Put a number before its noun, as in "1 row" and "1,200 rows"."""
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {plural or plural_of(noun)}"


def plural_of(noun: str) -> str:
    return _PLURALS.get(noun, f"{noun}s")


def are(count: int) -> str:
    return "is" if count == 1 else "are"


def have(count: int) -> str:
    return "has" if count == 1 else "have"


def percent(part: float, whole: float = 1) -> str:
    """Give a share as a percentage that never rounds some down to none, or nearly all up to all."""
    share = 100 * part / whole if whole else 0
    if 0 < share < 0.1:
        return "<0.1%"
    if 99.9 < share < 100:
        return ">99.9%"
    if 0 < share < 9.95 or 99 < share < 100:
        return f"{share:.1f}%"
    return f"{share:.0f}%"
