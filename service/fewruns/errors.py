"""One tree of errors. The server raises them, and the client raises the same ones again."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Fault:
    """One thing wrong with a request: a field of a JSON body, or a row and column of a table."""

    message: str
    field: str | None = None
    row: int | None = None
    column: str | None = None

    def __str__(self) -> str:
        row = None if self.row is None else f"row {self.row}"
        column = None if self.column is None else f"column {self.column!r}"
        place = ", ".join(part for part in (self.field, row, column) if part)
        return f"{place}: {self.message}" if place else self.message


class FewrunsError(Exception):
    """The base of every error. `code` is the stable last part of a problem's `type`."""

    code = "error"

    def __init__(self, message: str, faults: Sequence[Fault] = (), retry_after: float | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.faults = list(faults)
        self.retry_after = retry_after


class InvalidInput(FewrunsError):
    """The request breaks a rule. Nothing was stored."""

    code = "invalid-input"

    @classmethod
    def listing(cls, faults: Sequence[Fault]) -> "InvalidInput":
        """An error whose message spells out the first few faults."""
        more = f"; and {len(faults) - 5:,} more" if len(faults) > 5 else ""
        return cls("; ".join(map(str, faults[:5])) + more, faults[:1000])


class Malformed(InvalidInput):
    """The body cannot be parsed at all."""

    code = "malformed"


class TooLarge(InvalidInput):
    """The request is past a stated limit."""

    code = "too-large"


class UnsupportedType(InvalidInput):
    """The body's content type is missing, or is not one that the route reads."""

    code = "unsupported-type"


class Unauthorized(FewrunsError):
    """The token is missing, unknown or revoked."""

    code = "unauthorized"


class Forbidden(FewrunsError):
    """The token is valid, but not for this."""

    code = "forbidden"


class NotFound(FewrunsError):
    """There is no such campaign, run, input or token."""

    code = "not-found"


class Conflict(FewrunsError):
    """The request does not agree with what is stored."""

    code = "conflict"


class LeaseLost(Conflict):
    """The run is no longer this worker's. A result for it is still welcome."""

    code = "lease-lost"


class Unavailable(FewrunsError):
    """The server cannot be reached or cannot answer now. The same request may be sent again."""

    code = "unavailable"
