"""Pages for people."""

from fastapi import FastAPI

from fewruns.server.campaigns.backend import Backend
from fewruns.server.settings import Settings


def install(app: FastAPI, backend: Backend, settings: Settings) -> None:
    """Add the dashboard's routes to the app."""


def way_in(url: str, settings: Settings) -> str:
    """What `fewruns serve` prints under its address. Output is often logged, so it never holds the token."""
    return f"The API reference is at {url}/docs, and `fewruns token show` prints your token."
