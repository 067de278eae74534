"""What every request passes before any of its body is read: Host, Origin, token and size. It is also measured."""

import asyncio
import logging
import time

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fewruns.errors import TooLarge, Unauthorized, Unavailable
from fewruns.schemas import limits
from fewruns.server.api import problems
from fewruns.server.api.hosts import Hosts
from fewruns.server.campaigns import access
from fewruns.server.campaigns.backend import Backend
from fewruns.server.logs import log
from fewruns.server.settings import Settings


class Guard:
    def __init__(self, app: ASGIApp, backend: Backend, settings: Settings) -> None:
        self._app, self._backend, self._hosts = app, backend, Hosts(settings)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 0

        async def watched(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (b"x-content-type-options", b"nosniff")]
            await send(message)

        try:
            headers = Headers(scope=scope)
            self._hosts.check(headers.get("host", ""), headers.get("origin"))
            if scope["path"].startswith(("/v1", "/metrics")):
                scope["caller"] = await access.identify(self._backend, _bearer(headers))
            await self._app(scope, _limited(scope, headers, receive), watched)
        except (Exception, asyncio.CancelledError) as error:
            if status:
                raise
            cause = error if isinstance(error, Exception) else Unavailable("the server is shutting down", retry_after=2)
            await problems.respond(cause)(scope, receive, watched)
        finally:
            self._measure(scope, status, time.perf_counter() - started)
        return None

    def _measure(self, scope: Scope, status: int, seconds: float) -> None:
        # The route's pattern, never the URL: a careless client may have put its token there.
        route = f"{scope['method']} {scope['route'].path}" if "route" in scope else "none"
        self._backend.metrics.requests.labels(route, status).observe(seconds)
        level = logging.DEBUG if status < 400 else logging.INFO if status < 500 else logging.ERROR
        if log.isEnabledFor(level):
            fields = {
                "route": route,
                "campaign": scope.get("path_params", {}).get("name") if status != 404 else None,
                "caller": scope["caller"].name if "caller" in scope else None,
                "client": (scope.get("client") or [None])[0],
                "status": status,
                "seconds": round(seconds, 4),
            }
            log.log(level, "request", fields)


def _bearer(headers: Headers) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise Unauthorized("send the header 'Authorization: Bearer TOKEN'; `fewruns token show` prints yours")
    return token.strip()


def _limited(scope: Scope, headers: Headers, receive: Receive) -> Receive:
    limit = limits.IMPORT_BYTES if scope["path"].endswith("/runs") else limits.BODY_BYTES
    size = 0

    def check(size: int) -> None:
        if size > limit:
            raise TooLarge(f"the body is over the limit of {limit // 2**20} MiB")

    async def counted() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        check(size)
        return message

    check(int(headers.get("content-length", 0)))
    return counted
