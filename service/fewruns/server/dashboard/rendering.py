"""Templates, the headers that confine a page, and errors as pages."""

from collections.abc import Callable, Coroutine
from functools import cache
from http import HTTPStatus
from importlib.resources import files
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.routing import APIRoute
from jinja2 import Environment, PackageLoader, StrictUndefined

from fewruns.errors import FewrunsError, Unauthorized
from fewruns.server.api.problems import status_of
from fewruns.server.campaigns.backend import digest
from fewruns.server.dashboard import method, verdict, wording

ASSETS = {"style.css": "text/css", "live.js": "text/javascript", "icon.svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


@cache
def asset(name: str) -> str:
    return (files(__package__) / "static" / name).read_text("utf-8")


def _address(name: str) -> str:
    return f"/static/{name}?{digest(asset(name))[:10]}"


templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.globals |= {"asset": asset, "address": _address, "method": method, "verdict": verdict}
for _filter in ("number", "quality", "interval", "counted", "shortened", "relative", "ranked"):
    templates.filters[_filter] = getattr(wording, _filter)
templates.filters["commas"] = "{:,}".format
templates.tests["prefixed"] = str.startswith


def page(request: Request, template: str, code: int = 200, **context: Any) -> Response:
    html = templates.get_template(template).render(visitor=request.scope.get("visitor"), **context)
    return HTMLResponse(html, code, _HEADERS)


def message(request: Request, text: str, details: list[str], code: int = 200) -> Response:
    """The outcome of a form, or an error. The script shows it in place; without the script it is a page."""
    title = "Done" if code == 200 else HTTPStatus(code).phrase
    back = f"/campaigns/{request.path_params['name']}" if request.method == "POST" and request.path_params else "/"
    return page(request, "message.html", code, title=title, good=code == 200, text=text, details=details, back=back)


class _PageRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def for_people(request: Request) -> Response:
            try:
                return await handle(request)
            except FewrunsError as error:
                if isinstance(error, Unauthorized) and request.method == "GET":
                    return RedirectResponse(f"/sign-in?{urlencode({'next': request.url.path})}", 303)
                faults = [str(fault) for fault in error.faults[:20]] if len(error.faults) > 1 else []
                text = f"Nothing was stored: there are {len(error.faults):,} things to mend." if faults else str(error)
                return message(request, text[:1].upper() + text[1:], faults, status_of(error))

        return for_people


def new_page_router() -> APIRouter:
    return APIRouter(route_class=_PageRoute, include_in_schema=False)
