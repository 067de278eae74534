"""Run a simulator until its campaign is finished. `Campaign.run` takes these, or any Python function."""

from fewruns.workers.command import Command
from fewruns.workers.directories import Directories
from fewruns.workers.imported import ImportedFunction
from fewruns.workers.simulator import SimulatorError
from fewruns.workers.umbridge import UmBridge

__all__ = ["Command", "Directories", "ImportedFunction", "SimulatorError", "UmBridge"]
