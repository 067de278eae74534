"""The inside of a fit process. It reads the database itself, so the server never holds a campaign's runs."""

import gc
import importlib
import json
import multiprocessing
import os
import pkgutil
import signal
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection as Pipe
from typing import Any

from pydantic import BaseModel
from pydantic_core import from_json
from threadpoolctl import threadpool_limits

from fewruns.errors import FewrunsError
from fewruns.server import logs
from fewruns.server.campaigns.ledger import Ledger
from fewruns.server.modelling.evidence import Evidence, RunRecord
from fewruns_storage import Database, StorageError, campaigns, fits, planned, runs

NUMERICS = ("fewruns.server.modelling.planning", "fewruns.server.modelling.views")


def reference(function: Callable[..., Any]) -> str:
    return f"{function.__module__}:{function.__name__}"


def serve(pipe: Pipe, location: str) -> None:
    """Answer jobs until the server goes away."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    logs.configure("warning")
    for module in NUMERICS:
        importlib.import_module(module)
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    threadpool_limits(1)
    gc.freeze()  # Collections skip the libraries, whose pages stay shared with the fork server.
    gc.set_threshold(2000, 10, 1000)  # Full collections would walk a large table's rows again and again.
    database = Database(location)
    try:
        while True:
            pipe.send(_attempt(database, *pipe.recv()))
    except (EOFError, OSError):
        return


def gather(ledger: Ledger, *, with_queue: bool = False) -> Evidence:
    """What the numerics may know of a campaign. `with_queue` adds the planned points, as pending runs."""
    connection, campaign = ledger.connection, ledger.campaign
    records = [
        RunRecord(run.id, run.state, from_json(run.inputs), from_json(run.outputs or "null"))
        for run in runs.every(connection, campaign.id)
        if run.state != "excluded"
    ]
    if with_queue:
        queue = enumerate(planned.waiting(connection, campaign.id), campaign.runs + 1)
        records += [RunRecord(run_id, "pending", from_json(inputs), None) for run_id, inputs in queue]
    return Evidence(ledger.spec, records, json.loads(campaigns.definition(connection, campaign.id).memory))


def view(database: Database, name: str, function: str, arguments: tuple[Any, ...]) -> fits.Fit:
    """Call `function(evidence, *arguments)`, which gives a pydantic model, text or bytes."""
    started = time.time()
    with database.reading() as connection:
        ledger = Ledger.open(connection, name)
        evidence = gather(ledger)
    body = pkgutil.resolve_name(function)(evidence, *arguments)
    body = body.model_dump_json() if isinstance(body, BaseModel) else body
    body = body.encode() if isinstance(body, str) else body
    return fits.Fit(ledger.campaign.revision, body, time.time() - started, time.time())


def _attempt(database: Database, job: str, arguments: tuple[Any, ...]) -> Any:
    try:
        return pkgutil.resolve_name(job)(database, *arguments)
    except (FewrunsError, StorageError) as error:
        return error
    except Exception as error:
        logs.log.exception("job failed", {"job": job})
        return FewrunsError(f"the computation failed with {type(error).__name__}; the server's log has the details")


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
