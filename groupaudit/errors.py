"""The two ways to stop: the data could not be audited (exit 2), or the data says no (exit 1)."""


class AuditError(Exception):
    """Nothing could be concluded. `quoted` holds any text taken from the data, so that it can be withheld."""

    def __init__(self, cause: str, remedy: str = "", *, quoted: str = "") -> None:
        super().__init__(cause)
        self.cause = cause
        self.remedy = remedy
        self.quoted = quoted
        self.commands: dict[str, str] = {}
        """Whole commands that settle the error, the likeliest first, each with what it takes to be so."""

    def __str__(self) -> str:
        sentence = f"{self.cause} ({self.quoted})." if self.quoted else f"{self.cause}."
        return f"{sentence} {self.remedy}".rstrip()


class ViolationError(AssertionError):
    """The split breaks its claim, or no split that keeps the claim could be made."""
