"""Pages for people, and the figures and report that the API serves too."""

from fastapi import FastAPI

from fewruns.server.campaigns.backend import Backend
from fewruns.server.dashboard import downloads, entries, pages
from fewruns.server.dashboard.sessions import Sessions
from fewruns.server.settings import Settings


def install(app: FastAPI, backend: Backend, settings: Settings) -> None:
    """Add the dashboard's routes to the app."""
    app.state.sessions = Sessions(backend)
    for router in (downloads.api, downloads.router, pages.router, entries.router):
        app.include_router(router)


def way_in(url: str, settings: Settings) -> str:
    """What `fewruns serve` prints under its address. Output is often logged, so it never holds the token."""
    return f"Open {url} and sign in with the token that `fewruns token show` prints. The API reference is at /docs."
