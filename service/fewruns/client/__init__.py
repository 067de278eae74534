"""The Python client."""

from fewruns.client.campaign import Campaign
from fewruns.client.client import Client
from fewruns.client.run import Run

__all__ = ["Campaign", "Client", "Run"]
