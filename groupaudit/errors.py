"""The two ways to stop: the data could not be audited (exit 2), or the data says no (exit 1)."""


class AuditError(Exception):
    """Nothing could be concluded. `quoted` holds any text taken from the data, so that it can be withheld."""

    def __init__(self, cause: str, remedy: str = "", *, quoted: str = "") -> None:
        super().__init__(cause)
        self.cause, self.remedy, self.quoted = cause, remedy, quoted

    def __str__(self) -> str:
        return " ".join(
            filter(None, [f"{self.cause} ({self.quoted})." if self.quoted else f"{self.cause}.", self.remedy])
        )


class ViolationError(AssertionError):
    """The split breaks its claim, or no split that keeps the claim could be made."""
