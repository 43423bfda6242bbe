"""`--redact`: keep ids, identities and the names of files that the user did not type out of all that is printed."""

from groupaudit.redaction.dataset import redact
from groupaudit.redaction.messages import redact_error

__all__ = ["redact", "redact_error"]
