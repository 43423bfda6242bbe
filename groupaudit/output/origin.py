"""When, by which version and with which command a report was made."""

import os
import time
from typing import NamedTuple

from groupaudit import __version__
from groupaudit.errors import AuditError


class Origin(NamedTuple):
    seconds: float
    """The time of the audit, from the start of 1970."""
    version: str = __version__
    command: str = ""
    """The command that has the same options. It is empty for the audit of a split that another command made."""

    @property
    def sentence(self) -> str:
        """Say when and by what. A reproducible build sets the time with SOURCE_DATE_EPOCH."""
        fixed = os.environ.get("SOURCE_DATE_EPOCH")
        try:
            moment = time.gmtime(int(fixed) if fixed else self.seconds)
        except (ValueError, OverflowError, OSError):
            raise AuditError("SOURCE_DATE_EPOCH is not a whole number of seconds", "Mend it, or unset it.") from None
        return f"Made on {time.strftime('%Y-%m-%d at %H:%M', moment)} UTC by groupaudit {self.version}"
