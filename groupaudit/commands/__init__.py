"""The commands. Each is a short story told with the packages below, and starts from the spec that is made here."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from groupaudit.errors import AuditError
from groupaudit.filesystem import BucketError
from groupaudit.spec.audit import AuditSpec, parse_spec
from groupaudit.spec.options import Settings


@contextmanager
def spec_in_force(settings: Settings, positions: Iterable[object] | None = None) -> Iterator[AuditSpec]:
    """Parse the settings. Under `redact`, an error leaves the block without the data that it quoted."""
    typed_paths: Sequence[str] = ()
    try:
        spec = parse_spec(settings, positions)
        typed_paths = spec.typed_paths
        yield spec
    except (AuditError, BucketError) as failure:
        error = failure if isinstance(failure, AuditError) else AuditError(str(failure))
        if not settings.redact:
            raise error from error.__cause__
        from groupaudit.redaction import redact_error

        raise redact_error(error, typed_paths) from None
