"""What routes share: the role that each needs, and strict reading of bodies and queries."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, Request, Response
from fastapi.routing import APIRoute

from fewruns.errors import Fault, InvalidInput, UnsupportedType
from fewruns.schemas import limits
from fewruns.schemas.base import parse_json
from fewruns.schemas.tokens import Role
from fewruns.server.campaigns import access
from fewruns.server.campaigns.backend import Backend, Call

CAMPAIGN = "/v1/campaigns/{name}"
_Key = Annotated[str | None, Header(max_length=limits.NAME_LENGTH, description="Makes a retry safe, for a day.")]


class _StrictRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        options = {parameter.alias for parameter in self.dependant.query_params}

        async def strictly(request: Request) -> Response:
            # A misspelt ?dry_run must not be taken for its absence.
            if request.scope["query_string"] and (unknown := request.query_params.keys() - options):
                raise InvalidInput.listing([Fault("unknown query parameter", field=name[:50]) for name in unknown])
            if self.body_field and (body := await request.body()):
                if media_type(request) != "application/json":
                    raise UnsupportedType("send the header 'Content-Type: application/json' with this body")
                request._json = parse_json(body)
            return await handle(request)

        return strictly


def new_router(tag: str) -> APIRouter:
    return APIRouter(tags=[tag], route_class=_StrictRoute)


def media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def _writing_as(role: Role) -> Any:
    async def permit(request: Request, name: str, idempotency_key: _Key = None) -> Call:
        return access.permit(request.app.state.backend, request.scope["caller"], name, role, idempotency_key)

    return Depends(permit)


async def _reading(request: Request, name: str) -> Call:
    return access.permit(request.app.state.backend, request.scope["caller"], name, "reader")


async def _administering(request: Request) -> Backend:
    request.scope["caller"].require("admin")
    backend: Backend = request.app.state.backend
    return backend


Reader = Annotated[Call, Depends(_reading)]
Worker = Annotated[Call, _writing_as("worker")]
Owner = Annotated[Call, _writing_as("owner")]
Admin = Annotated[Backend, Depends(_administering)]
