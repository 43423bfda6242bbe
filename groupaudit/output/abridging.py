"""Cut long values out of sentences that were put together elsewhere. A value on its own goes through `shortened`."""

import re

from groupaudit.wording import shortened

_LONG_WORD = re.compile(r"\S{200,}")
"""This is longer than a value may be, so that the path of a file is nearly always left whole."""
_LONGEST_SENTENCE = 800


def abridged(sentence: str) -> str:
    """Shorten each very long word, and the whole too, since a value may have spaces. A command is never cut."""
    prose, program, rest_of_command = sentence.partition("groupaudit ")
    prose = _LONG_WORD.sub(lambda word: shortened(word.group()), prose)
    return shortened(prose, most=_LONGEST_SENTENCE) + program + rest_of_command
