"""Small phrases that errors and reports share."""

from collections.abc import Iterable, Sequence

LONGEST_VALUE = 80
"""How many characters of one value a report for people shows."""


def shortened(text: str, most: int = LONGEST_VALUE) -> str:
    """Cut the middle out of a long value. Both ends stay, since paths and ids often differ only at one of them."""
    if len(text) <= most:
        return text
    gap = "..."
    tail = (most - len(gap)) // 2
    head = most - len(gap) - tail
    return text[:head] + gap + text[len(text) - tail :]


def listed(items: Sequence[object], most: int = 12) -> str:
    """The first few items of a list that may be very long."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + more


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    from difflib import get_close_matches

    return "".join(f"Did you mean {match!r}? " for match in get_close_matches(word, list(choices), n=1))


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(part: float, whole: float = 1) -> str:
    """Never rounds some down to none, or nearly all up to all."""
    share = 100 * part / whole if whole else 0
    if 0 < share < 0.1 or 99.9 < share < 100:
        return "<0.1%" if share < 1 else ">99.9%"
    return f"{share:.1f}%" if 0 < share < 9.95 or 99 < share < 100 else f"{share:.0f}%"
