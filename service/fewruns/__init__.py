"""Tells you which expensive simulation to run next, and which inputs matter."""

from typing import TYPE_CHECKING, Any

from fewruns.errors import FewrunsError

if TYPE_CHECKING:
    from fewruns.client import Campaign, Client, Run

__all__ = ["Campaign", "Client", "FewrunsError", "Run"]


def __getattr__(name: str) -> Any:
    # On first use, so that `fewruns --help` and the server need not import an HTTP client.
    if name in __all__:
        from fewruns import client

        return getattr(client, name)
    raise AttributeError(f"module 'fewruns' has no attribute {name!r}")
