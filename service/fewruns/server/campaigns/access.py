"""Who holds a token, what they may do, and the issuing of tokens."""

import hmac
from dataclasses import dataclass
from typing import Literal

from fewruns.discovery import new_token
from fewruns.errors import Conflict, Forbidden, NotFound, Unauthorized
from fewruns.schemas.tokens import IssuedToken, NewToken, Role, TokenList, TokenView
from fewruns.server.campaigns.backend import Backend, Call, digest
from fewruns.server.campaigns.ledger import Ledger
from fewruns_storage import tokens

Rank = Role | Literal["admin"]
_RANKS = ("reader", "worker", "owner", "admin")


@dataclass(frozen=True)
class Caller:
    name: str
    role: str
    campaign: str | None  # None for the admin, who has them all.

    def may(self, role: Rank, campaign: str | None = None) -> bool:
        return self.campaign in (None, campaign) and _RANKS.index(self.role) >= _RANKS.index(role)

    def require(self, role: Rank, campaign: str | None = None) -> None:
        if not self.may(role, campaign):
            needed = "the admin token" if role == "admin" else f"the role {role!r} on {campaign!r}"
            raise Forbidden(f"this needs {needed}, and the token has the role {self.role!r} on {self.campaign!r}")


ADMIN = Caller("admin", "admin", None)


async def identify(backend: Backend, token: str) -> Caller:
    hashed = digest(token)
    if hmac.compare_digest(hashed, backend.admin_digest):
        return ADMIN
    if holder := await backend.transactions.read(lambda connection: tokens.holder(connection, hashed)):
        return Caller(*holder)
    raise Unauthorized("the token is unknown, or has been revoked")


def permit(backend: Backend, caller: Caller, campaign: str, role: Rank, key: str | None = None) -> Call:
    caller.require(role, campaign)
    if not campaign.isprintable():
        raise NotFound(f"there is no campaign named {campaign!r}")
    return Call(backend, campaign, caller.name, key)


async def issue(call: Call, request: NewToken) -> IssuedToken:
    secret = new_token()

    def step(ledger: Ledger) -> IssuedToken:
        # The secret is never stored, so a retry cannot be shown it: it gets a new one, in place of the one it lost.
        retried = call.recall(ledger, request, TokenView)
        present = tokens.by_name(ledger.connection, ledger.campaign.id).get(request.name)
        live = present is not None and present.revoked_at is None
        if request.name == ADMIN.name or (live and not retried):
            raise Conflict(f"there is a token named {request.name!r} already; revoke it, or choose another name")
        if retried and not live:
            raise Conflict(f"the token {request.name!r} has been revoked since this request was first sent")
        token = tokens.Token(request.name, request.role, digest(secret), ledger.now)
        tokens.put(ledger.connection, ledger.campaign.id, token)
        if not retried:
            call.remember(ledger, request, _view(token))
        return IssuedToken(**dict(_view(token)), token=secret)

    return await call.write(step)


async def revoke(call: Call, name: str) -> TokenView:
    def step(ledger: Ledger) -> TokenView:
        if not (token := tokens.by_name(ledger.connection, ledger.campaign.id).get(name)):
            raise NotFound(f"the campaign {call.name!r} has no token named {name!r}")
        token = token._replace(revoked_at=token.revoked_at or ledger.now)
        tokens.put(ledger.connection, ledger.campaign.id, token)
        return _view(token)

    return await call.write_once(("revoke", name), TokenView, step)


async def issued(call: Call) -> TokenList:
    found = await call.read(lambda ledger: tokens.by_name(ledger.connection, ledger.campaign.id))
    return TokenList(tokens=[_view(token) for token in found.values()])


def _view(token: tokens.Token) -> TokenView:
    return TokenView.model_validate(token._asdict())
