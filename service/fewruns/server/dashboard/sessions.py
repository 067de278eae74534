"""Who is looking at a page: the holder of a bearer token, or of the cookie that signing in gives.

Browsers send a host's cookies to all its ports, and a shared machine has other people's servers on some of them.
So the cookie never holds the token. It is a signed note of who showed one, good for the pages alone.
"""

import hashlib
import hmac
import time
from functools import cached_property
from typing import Annotated, NamedTuple

from fastapi import Depends, Request, Response

from fewruns.errors import Forbidden, Unauthorized
from fewruns.schemas.tokens import Role
from fewruns.server.campaigns import access
from fewruns.server.campaigns.access import Caller
from fewruns.server.campaigns.backend import Backend, Call, digest
from fewruns_storage import tokens

LIFETIME_SECONDS = 7 * 86_400


class Visitor(NamedTuple):
    backend: Backend
    caller: Caller
    seal: str | None
    """What this visitor's forms carry, and another site cannot know. A bearer token needs none."""

    def call(self, campaign: str, role: Role = "reader") -> Call:
        return access.permit(self.backend, self.caller, campaign, role)

    def check_seal(self, given: object) -> None:
        if self.seal and not _same(self.seal, str(given)):
            raise Forbidden("this form is out of date, or came from another site; reload the page and try again")


class Sessions:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    async def open(self, token: str, request: Request, response: Response) -> None:
        caller = await access.identify(self._backend, token)
        note = f"{'admin' if caller is access.ADMIN else digest(token)}.{int(time.time()) + LIFETIME_SECONDS}"
        # Behind a proxy that ends TLS, only the browser's Origin tells the scheme.
        secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
        value = f"{note}.{self._sign('session', note)}"
        response.set_cookie(self._cookie, value, LIFETIME_SECONDS, httponly=True, samesite="lax", secure=secure)

    def close(self, response: Response) -> None:
        response.delete_cookie(self._cookie)

    async def visitor(self, request: Request) -> Visitor:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return Visitor(self._backend, await access.identify(self._backend, token.strip()), None)
        note, _, signature = request.cookies.get(self._cookie, "").rpartition(".")
        holder, _, expires = note.partition(".")
        if _same(self._sign("session", note), signature) and int(expires) > time.time():
            if holder == "admin":
                return Visitor(self._backend, access.ADMIN, self._sign("form", note))
            if found := await self._backend.transactions.read(lambda connection: tokens.holder(connection, holder)):
                return Visitor(self._backend, Caller(*found), self._sign("form", note))
        raise Unauthorized("you are signed out; reload the page to sign in")

    @cached_property
    def _key(self) -> bytes:
        """Replicas share it. It is slow to derive, so that a cookie is no help in guessing a weak admin token."""
        return hashlib.pbkdf2_hmac("sha256", self._backend.admin_digest.encode(), b"fewruns sessions", 100_000)

    @cached_property
    def _cookie(self) -> str:
        """Two servers on one host must not overwrite each other's cookie."""
        return f"fewruns-{self._sign('name', '')[:8]}"

    def _sign(self, purpose: str, text: str) -> str:
        return hmac.new(self._key, f"{purpose} {text}".encode(), "sha256").hexdigest()


def _same(ours: str, theirs: str) -> bool:
    return hmac.compare_digest(ours.encode(), theirs.encode(errors="replace"))


async def _visit(request: Request) -> Visitor:
    visitor: Visitor = await request.app.state.sessions.visitor(request)
    request.scope["caller"], request.scope["visitor"] = visitor.caller, visitor
    return visitor


Visiting = Annotated[Visitor, Depends(_visit)]
