"""Run the app under uvicorn, and let this account's clients know where it is."""

import signal
import socket
import sys

import uvicorn

from fewruns import discovery
from fewruns.errors import Unavailable
from fewruns.server import dashboard, logs
from fewruns.server.app import create_app
from fewruns.server.settings import Settings
from fewruns_storage import StorageError

SHUTDOWN_SECONDS = 5


def serve(settings: Settings) -> None:
    """Serve until SIGINT or SIGTERM, then finish the requests in hand."""
    logs.configure(settings.log_level)
    try:
        app = create_app(settings)
    except StorageError as error:
        raise Unavailable(str(error)) from None
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        timeout_keep_alive=75,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        ssl_certfile=settings.tls_cert,
        ssl_keyfile=settings.tls_key,
    )
    try:
        config.load()
    except OSError as error:
        raise Unavailable(f"cannot load the TLS certificate and key: {error}") from None
    listener = _listen(settings.host, settings.port)
    url = _url(settings, listener.getsockname()[1])
    print(f"fewruns is serving {app.state.backend.transactions.database.label} at {url}", flush=True)
    print(dashboard.way_in(url, settings), flush=True)
    # Uvicorn raises the signal again once it has shut down.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: sys.exit(0))
    with discovery.announced(url, settings.token.get_secret_value()):
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise Unavailable(f"cannot listen on {host}:{port}: {error.strerror}; choose another --port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _url(settings: Settings, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    return f"{'https' if settings.tls_cert else 'http'}://{f'[{host}]' if ':' in host else host}:{port}"
