"""Tokens that give one role on one campaign."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from fewruns.schemas.base import Reply, Request, Slug

Role = Literal["reader", "worker", "owner"]


class NewToken(Request):
    name: Slug = Field(description="Shown as the author of what is done with it.")
    role: Role = "worker"


class TokenView(Reply):
    name: str
    role: Role
    created_at: datetime
    revoked_at: datetime | None


class IssuedToken(TokenView):
    token: str = Field(description="The secret. It is shown only once.")


class TokenList(Reply):
    tokens: list[TokenView]
