"""Errors on the wire, after RFC 9457."""

from pydantic import Field

from fewruns.errors import Fault, FewrunsError
from fewruns.schemas.base import Reply

MEDIA_TYPE = "application/problem+json"
TYPE_PREFIX = "urn:fewruns:problem:"


class Problem(Reply):
    type: str = Field(description=f"Stable: `{TYPE_PREFIX}` and a code.")
    title: str
    status: int
    detail: str
    errors: list[Fault] | None = None
    retry_after: int | None = None

    def to_error(self) -> FewrunsError:
        kinds = {TYPE_PREFIX + kind.code: kind for kind in _family(FewrunsError)}
        return kinds.get(self.type, FewrunsError)(self.detail, self.errors or (), self.retry_after)


def _family(kind: type[FewrunsError]) -> list[type[FewrunsError]]:
    """The class and all that derive from it, each parent after its children."""
    return [*(member for child in kind.__subclasses__() for member in _family(child)), kind]
