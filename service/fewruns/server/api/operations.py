"""Routes for whoever runs the server."""

import asyncio
from collections.abc import AsyncIterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import Depends, Request, Response
from fastapi.responses import FileResponse, PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from fewruns.server.api.calls import Admin, new_router
from fewruns_storage import campaigns

router = new_router("Operations")
_SQLITE = "application/vnd.sqlite3"


@router.get("/health", openapi_extra={"security": []})
async def health(request: Request) -> dict[str, str]:
    """Liveness and version. It needs no token."""
    return {"status": "ok", "version": request.app.version}


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(backend: Admin) -> Response:
    """For Prometheus. Needs the admin token."""
    found = await backend.transactions.read(campaigns.every)
    backend.metrics.runs.clear()
    for campaign in found:
        for state in ("pending", "completed", "failed", "excluded"):
            backend.metrics.runs.labels(campaign.name, state).set(getattr(campaign, state))
    return Response(generate_latest(backend.metrics.registry), media_type=CONTENT_TYPE_LATEST)


async def _scratch() -> AsyncIterator[Path]:
    with TemporaryDirectory(prefix="fewruns-backup-") as directory:
        yield Path(directory, "fewruns.db")


@router.get("/v1/backup", response_class=FileResponse, responses={200: {"content": {_SQLITE: {}}}})
async def backup(backend: Admin, copy: Annotated[Path, Depends(_scratch)]) -> Response:
    """A consistent copy of the database, as a SQLite file that `fewruns serve` can open. Needs the admin token."""
    await asyncio.to_thread(backend.transactions.database.backup, copy)
    return FileResponse(copy, media_type=_SQLITE, filename=copy.name)
