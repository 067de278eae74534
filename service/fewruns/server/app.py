"""The only place that wires things together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from fewruns.server import dashboard
from fewruns.server.api import analyses, campaigns, operations, problems, reference, run_lists, runs, tokens
from fewruns.server.api.guard import Guard
from fewruns.server.campaigns.backend import Backend, digest
from fewruns.server.campaigns.downtime import Downtime
from fewruns.server.campaigns.pool import Pool
from fewruns.server.campaigns.transactions import Transactions
from fewruns.server.metrics import Metrics
from fewruns.server.settings import Settings
from fewruns_storage import Database


def create_app(settings: Settings) -> FastAPI:
    """Opens the database, or raises StorageError. It is closed when the app shuts down."""
    transactions, metrics = Transactions(Database.open(settings.database)), Metrics()
    pool = Pool(transactions.database.location, settings.fit_processes, settings.fit_timeout, metrics)
    backend = Backend(transactions, pool, Downtime(transactions), metrics, digest(settings.token.get_secret_value()))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        pool.warm()
        await backend.downtime.start()
        yield
        await backend.close()

    app = FastAPIOffline(
        title="fewruns",
        summary="Tells you which expensive simulation to run next, and which inputs matter.",
        version=version("fewruns"),
        lifespan=lifespan,
        redoc_url=None,
        redirect_slashes=False,
        swagger_ui_parameters={"validatorUrl": None},
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.state.backend = backend
    for module in (runs, run_lists, campaigns, analyses, tokens, operations):
        app.include_router(module.router)
    dashboard.install(app, backend, settings)
    problems.install(app)
    reference.install(app)
    app.add_middleware(Guard, backend=backend, settings=settings)
    return app
