"""Run a campaign to its end on a Python function."""

from fewruns.client.asking import Asking


class Running(Asking):
    pass
