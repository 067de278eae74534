"""Every error as application/problem+json. This is the one file that maps errors to status codes."""

import math
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from fewruns import errors
from fewruns.schemas.base import explain
from fewruns.schemas.problems import MEDIA_TYPE, TYPE_PREFIX, Problem
from fewruns.server.logs import log
from fewruns_storage import StorageError

_STATUS: dict[type, int] = {
    errors.Malformed: 400,
    errors.Unauthorized: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.TooLarge: 413,
    errors.UnsupportedType: 415,
    errors.InvalidInput: 422,
    errors.FewrunsError: 500,
    errors.Unavailable: 503,
}


def status_of(error: errors.FewrunsError) -> int:
    return next(_STATUS[kind] for kind in type(error).__mro__ if kind in _STATUS)


def respond(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        code = HTTPStatus(error.status_code).phrase.lower().replace(" ", "-")
        detail = "there is no such route; /docs lists them" if error.status_code == 404 else error.detail
        return _problem(error.status_code, code, errors.FewrunsError(detail), error.headers or {})
    ours = _translate(error)
    headers = {"WWW-Authenticate": "Bearer"} if isinstance(ours, errors.Unauthorized) else {}
    return _problem(status_of(ours), ours.code, ours, headers)


def install(app: FastAPI) -> None:
    """The guard answers for any other exception."""

    async def handle(_: Request, error: Exception) -> Response:
        return respond(error)

    for kind in (errors.FewrunsError, StorageError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, handle)


def _translate(error: Exception) -> errors.FewrunsError:
    match error:
        case errors.FewrunsError():
            return error
        case RequestValidationError():
            found = error.errors()
            if in_body := [{**it, "loc": it["loc"][1:]} for it in found if it["loc"][0] == "body"]:
                return (
                    explain(in_body, error.body) if error.body is not None else errors.InvalidInput("send a JSON body")
                )
            return explain([{**it, "loc": it["loc"][1:2]} for it in found], None)
        case StorageError():
            log.error("database unavailable", {"error": str(error)})
            return errors.Unavailable(f"the database failed ({error}); send the request again", retry_after=2)
        case ClientDisconnect():
            return errors.Malformed("the body ended early")
    log.error("unexpected error", exc_info=error)
    return errors.FewrunsError("the server met an unexpected error; its log has the details")


def _problem(status: int, code: str, error: errors.FewrunsError, headers: Mapping[str, str]) -> Response:
    problem = Problem(
        type=TYPE_PREFIX + code,
        title=HTTPStatus(status).phrase,
        status=status,
        detail=error.message,
        errors=error.faults or None,
        retry_after=None if error.retry_after is None else math.ceil(error.retry_after),
    )
    if problem.retry_after is not None:
        headers = {**headers, "Retry-After": str(problem.retry_after)}
    return Response(problem.model_dump_json(exclude_none=True), status, headers, MEDIA_TYPE)
