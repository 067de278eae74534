"""Refuse requests that another web site makes a browser send."""

import ipaddress
import socket
from fnmatch import fnmatchcase
from functools import lru_cache

from fewruns.errors import Forbidden
from fewruns.server.settings import Settings


class Hosts:
    def __init__(self, settings: Settings) -> None:
        self._configured = settings.allowed_hosts
        self._own = {"localhost", settings.host.lower(), socket.gethostname().lower()}
        if settings.host not in ("127.0.0.1", "::1", "localhost"):
            self._own.add(socket.getfqdn().lower())

    def check(self, host: str, origin: str | None) -> None:
        name = _name(host)
        if not (name in self._own or _is_address(name) or any(fnmatchcase(name, it) for it in self._configured)):
            raise Forbidden(f"this server does not answer to the name {name!r}; add it to --allowed-hosts")
        if origin is None:
            return
        # A proxy may rewrite Host, so a name that was configured in full is an origin of ours too.
        source = origin.partition("://")[2].lower()
        if source != host.lower() and source not in self._configured:
            raise Forbidden("requests from other web sites are refused")


def _name(host: str) -> str:
    return (host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]).lower()[:255]


@lru_cache(64)
def _is_address(name: str) -> bool:
    """DNS rebinding needs a name, so any literal address is safe."""
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
